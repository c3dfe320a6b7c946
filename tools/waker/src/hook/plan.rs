//! The policies of the revision that Helm is applying, as `templates/hooks.yaml` lists them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, Client};
use serde::Deserialize;
use serde_json::Value;
use wherewhen_linked::Known;
use wherewhen_shared::json::{Document, text_at};

#[derive(Deserialize)]
pub struct Plan {
    pub release: String,
    /// Every policy name that the hooks may act on.
    pub names: BTreeSet<String>,
    pub policies: Vec<Planned>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    pub name: String,
    /// The names that it has with another kind of webhook, or in another mode.
    pub aliases: BTreeSet<String>,
    pub annotations: BTreeMap<String, String>,
    /// Helm applies it with a match condition that never holds, which `spec` does not have.
    #[serde(default)]
    pub is_held: bool,
    pub spec: Value,
}

impl Plan {
    pub async fn fetch(client: &Client, address: &str) -> Result<Self> {
        let (namespace, name) = address.split_once('/').context("give --hook-plan as NAMESPACE/NAME")?;
        let read = async {
            let data = Api::<ConfigMap>::namespaced(client.clone(), namespace).get(name).await?.data;
            let text = data.as_ref().and_then(|data| data.get("plan.json")).context("it has no plan.json")?;
            anyhow::Ok(serde_json::from_str(text)?)
        };
        read.await.with_context(|| format!("cannot read the ConfigMap {address}"))
    }

    pub fn named(&self, name: &str) -> Option<&Planned> {
        self.policies.iter().find(|planned| planned.name == name)
    }

    /// What the modules would say of their settings, a line for each policy that would not start.
    pub fn faults(&self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for planned in &self.policies {
            let module = text_at(&planned.spec, "/module");
            let known =
                Known::for_module(module).with_context(|| format!("{module} is not a wherewhen module"))?;
            let spec = Document::parse(planned.spec.to_string())?;
            if let Err(faults) = (known.linked.check)(spec.root().get("settings")) {
                lines.push(format!("{}: {faults}", planned.name));
            }
        }
        Ok(lines)
    }
}
