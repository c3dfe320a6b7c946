//! The policies, linked in or as built modules.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use kubewarden_policy_sdk::response::ValidationResponse;
pub use wherewhen_linked::Linked;
use wherewhen_shared::kubernetes::cluster::Cluster;

pub enum Engine {
    Linked(Linked),
    #[cfg(feature = "modules")]
    Module(Box<wherewhen_host::Module>),
}

impl Engine {
    pub fn new(linked: Linked, modules: Option<&Path>) -> Result<Self> {
        match modules {
            None => Ok(Self::Linked(linked)),
            #[cfg(feature = "modules")]
            Some(folder) => wherewhen_host::Module::load(&folder.join(format!("{}.wasm", linked.name)))
                .map(Box::new)
                .map(Self::Module),
            #[cfg(not(feature = "modules"))]
            Some(_) => {
                anyhow::bail!("--modules needs a wherewhen that was installed with `--features modules`")
            }
        }
    }

    pub fn validate(
        &self,
        payload: &[u8],
        cluster: Arc<dyn Cluster + Send + Sync>,
    ) -> Result<ValidationResponse> {
        let answer = match self {
            Self::Linked(linked) => (linked.validate)(payload, &*cluster, crate::clock::now()),
            #[cfg(feature = "modules")]
            Self::Module(module) => module.call("validate", payload, cluster)?,
        };
        read_answer(&answer)
    }
}

pub(crate) fn read_answer(answer: &[u8]) -> Result<ValidationResponse> {
    serde_json::from_slice(answer).context("its answer cannot be read")
}
