//! The five policies, linked in or as built modules.

use std::path::Path;
use std::sync::Arc;

use affinity_merger::AffinityMerger;
use anyhow::{Context, Result};
use kubewarden_policy_sdk::response::ValidationResponse;
use placement_validator::PlacementValidator;
use scheduled_scaler::ScheduledScaler;
use target_selector::TargetSelector;
use time_window_annotator::TimeWindowAnnotator;
use wherewhen_shared::cluster::{Cluster, Kind};
use wherewhen_shared::input::Faults;
use wherewhen_shared::json::Json;
use wherewhen_shared::{Policy, driver};

#[derive(Clone, Copy)]
pub struct Linked {
    pub name: &'static str,
    pub check: for<'a> fn(Json<'a>) -> Result<Vec<Kind<'a>>, Faults>,
    pub validate: fn(&[u8], &dyn Cluster, i64) -> Vec<u8>,
}

impl Linked {
    const ALL: [Self; 5] = [
        Self::of::<TargetSelector>(),
        Self::of::<PlacementValidator>(),
        Self::of::<AffinityMerger>(),
        Self::of::<TimeWindowAnnotator>(),
        Self::of::<ScheduledScaler>(),
    ];

    const fn of<P: Policy>() -> Self {
        Self { name: P::NAME, check: driver::check::<P>, validate: driver::validate::<P> }
    }

    /// By the last part of a module's address, as in `registry://host/path/affinity-merger:v1`.
    pub fn for_module(address: &str) -> Option<Self> {
        let name = address.rsplit(['/', '\\']).next()?.split([':', '@', '?']).next()?;
        Self::ALL
            .into_iter()
            .find(|linked| linked.name == name.strip_suffix(".wasm").unwrap_or(name).replace('_', "-"))
    }

    pub fn reads_clock(self) -> bool {
        [TimeWindowAnnotator::NAME, ScheduledScaler::NAME].contains(&self.name)
    }
}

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
            Self::Linked(linked) => (linked.validate)(payload, &*cluster, crate::now()),
            #[cfg(feature = "modules")]
            Self::Module(module) => module.call("validate", payload, cluster)?,
        };
        serde_json::from_slice(&answer).context("its answer cannot be read")
    }
}
