//! The revision that is being applied, as `templates/hooks.yaml` describes it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{ConfigMap, PodTemplateSpec};
use kube::api::ObjectMeta;
use kube::{Api, Client};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::installer::Installer;
use crate::policy::Policy;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plan {
    /// Helm's name for the release.
    pub release: String,
    pub policies: Vec<Planned>,
    pub kubewarden_namespace: String,
    pub abandon_written_fields: bool,
    pub finalize_pod: PodTemplateSpec,
    /// Only an earlier chart gives these: the policies that its hooks may act on.
    pub names: Option<BTreeSet<String>>,

    /// What the names of the release's objects begin with. Its PolicyServer has just this name.
    #[serde(skip)]
    pub prefix: String,
    #[serde(skip)]
    pub namespace: String,
    #[serde(skip)]
    pub installer: Installer,
    /// Of the ConfigMap that holds this plan.
    #[serde(skip)]
    pub metadata: ObjectMeta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    pub name: String,
    /// The names that it has with another kind of webhook, or in another mode.
    pub aliases: BTreeSet<String>,
    pub annotations: BTreeMap<String, String>,
    /// An earlier chart renders it with a match condition that never holds, which `spec` does not have.
    #[serde(default)]
    pub is_held: bool,
    pub spec: Value,
}

impl Plan {
    pub async fn fetch(client: &Client, address: &str) -> Result<Self> {
        let (namespace, name) = address.split_once('/').context("give --hook-plan as NAMESPACE/NAME")?;
        let read = async {
            let ConfigMap { data, metadata, .. } =
                Api::namespaced(client.clone(), namespace).get(name).await?;
            let text = data.as_ref().and_then(|data| data.get("plan.json")).context("it has no plan.json")?;
            anyhow::Ok(Self {
                prefix: name.strip_suffix("-hooks").unwrap_or(name).to_owned(),
                namespace: namespace.to_owned(),
                installer: Installer::that_made(&metadata),
                metadata,
                ..serde_json::from_str(text)?
            })
        };
        read.await.with_context(|| format!("cannot read the ConfigMap {address}"))
    }

    pub fn is_from_earlier_chart(&self) -> bool {
        self.names.is_some()
    }

    /// Whether a policy of this name may be, or have been, the release's.
    pub fn owns_name(&self, name: &str) -> bool {
        let number = name.strip_prefix(&self.prefix).and_then(|rest| rest.strip_prefix('-')?.split_once('-'));
        let is_numbered = number.is_some_and(|(number, _)| number.parse::<u8>().is_ok());
        self.names.as_ref().map_or(is_numbered, |names| names.contains(name))
    }

    /// The name of one of the release's objects.
    pub fn name_of(&self, suffix: &str) -> String {
        format!("{}-{suffix}", self.prefix)
    }

    pub fn named(&self, name: &str) -> Option<&Planned> {
        self.policies.iter().find(|planned| planned.name == name)
    }

    pub fn has_successor_of(&self, name: &str) -> bool {
        self.named(name).is_none() && self.policies.iter().any(|planned| planned.aliases.contains(name))
    }

    /// The policies as they will be in the cluster.
    pub fn read_policies(&self) -> Result<Vec<Policy>> {
        let read = |planned: &Planned| {
            let metadata = json!({ "name": planned.name, "annotations": planned.annotations });
            Policy::read(json!({ "metadata": metadata, "spec": planned.spec }))
        };
        self.policies.iter().map(read).collect()
    }

    /// What the modules would say of their settings, for each policy that would not start.
    pub fn faults(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for policy in self.read_policies()? {
            let known =
                policy.known.with_context(|| format!("{} is not a wherewhen module", policy.spec.module))?;
            if let Err(found) = (known.linked.check)(policy.settings()) {
                faults.push(format!("{}: {found}", policy.name));
            }
        }
        Ok(faults)
    }
}
