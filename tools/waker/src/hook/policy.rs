//! One of the release's ClusterAdmissionPolicies, as it is in the cluster.

use kube::ResourceExt;
use kube::api::DynamicObject;
use serde::Deserialize;
use serde_json::Value;
use wherewhen_linked::Known;
use wherewhen_shared::contract::{Contract, Sent};
use wherewhen_shared::json::text_at;

use crate::install::Install;
use crate::policies::is_active;

/// On a policy that verifies another's work: a digest of its spec.
pub const TWIN: &str = "wherewhen.policy/twin";
/// On a policy that stays in force until its successor has a webhook.
pub const RETIRING: &str = "wherewhen.policy/retiring";
const REACH: &str = "wherewhen.policy/reach";

pub struct Policy {
    pub name: String,
    /// `None` unless it keeps records.
    pub install: Option<Install>,
    object: DynamicObject,
}

impl Policy {
    pub fn new(object: DynamicObject) -> Self {
        Self { name: object.name_any(), install: Install::of(&object), object }
    }

    pub fn annotation(&self, key: &str) -> Option<&String> {
        self.object.annotations().get(key)
    }

    pub fn spec(&self, pointer: &str) -> &Value {
        self.object.data.pointer(&format!("/spec{pointer}")).unwrap_or(&Value::Null)
    }

    pub fn is_mutating(&self) -> bool {
        self.spec("/mutating") == true
    }

    /// Every pod of the policy server has its settings, and its webhook is up to date.
    pub fn is_live(&self) -> bool {
        is_active(&self.object.data)
    }

    pub fn has_webhook(&self) -> bool {
        text_at(&self.object.data, "/status/policyStatus") == "active"
    }

    /// Earlier releases did not mark their twins.
    pub fn is_twin(&self) -> bool {
        self.annotation(TWIN).is_some() || self.name.ends_with("-verify") && !self.is_mutating()
    }

    fn contract(&self) -> Option<Contract> {
        Known::for_module(text_at(&self.object.data, "/spec/module")).map(|known| (known.contract)())
    }

    /// The keys in its settings that draining drops.
    pub fn overriding_settings(&self) -> Vec<&'static str> {
        let Some(contract) = self.contract() else { return Vec::new() };
        let drained = contract.settings.fields().iter().filter(|field| field.schema.is_drained);
        drained.map(|field| field.key).filter(|key| self.spec("/settings").get(key).is_some()).collect()
    }

    /// What only some settings make it stamp. The chart notes that, so it outlasts a drain.
    fn stamped(&self) -> Vec<String> {
        #[derive(Deserialize)]
        struct Reach {
            stamped: Vec<String>,
        }
        let reach = self.annotation(REACH).and_then(|text| serde_json::from_str::<Reach>(text).ok());
        reach.map(|reach| reach.stamped).unwrap_or_default()
    }

    /// The resources on which the waker follows its records.
    pub fn resources_with_records(&self) -> Vec<String> {
        let mut resources: Vec<_> = self.install.iter().flat_map(Install::resources).collect();
        if let Some(Contract { sent: Sent::Fixed { with_records, .. }, .. }) = self.contract() {
            let stamped = self.stamped();
            resources.retain(|name| {
                stamped.contains(name) || with_records.iter().any(|resource| resource.name() == *name)
            });
        }
        resources
    }
}
