//! The policies of the revision that Helm is applying, as `templates/hooks.yaml` lists them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, Client};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::policy::Policy;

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

    /// The policies as they will be in the cluster.
    pub fn read_policies(&self) -> Result<Vec<Policy>> {
        let read = |planned: &Planned| {
            Policy::read(&json!({ "metadata": { "name": planned.name }, "spec": planned.spec }))
        };
        self.policies.iter().map(read).collect()
    }

    /// What the modules would say of their settings, a line for each policy that would not start.
    pub fn faults(&self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for policy in self.read_policies()? {
            let known =
                policy.known.with_context(|| format!("{} is not a wherewhen module", policy.spec.module))?;
            if let Err(faults) = (known.linked.check)(policy.settings()) {
                lines.push(format!("{}: {faults}", policy.name));
            }
        }
        Ok(lines)
    }
}
