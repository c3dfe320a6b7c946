//! One of the release's policies, with what the chart and the hooks have noted on it.

use std::ops::Deref;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use wherewhen_installed::ClusterAdmissionPolicy;
use wherewhen_shared::contract::{Contract, Sent};

/// On a policy that verifies another's work: a digest of its spec.
const VERIFY_DIGEST: &str = "wherewhen.policy/twin";
/// On a policy that stays in force until its successor has a webhook.
pub const RETIRING: &str = "wherewhen.policy/retiring";
/// On a copy that restores objects: the name of the original.
pub const RESTORES: &str = "wherewhen.policy/restores";
/// What only some settings make a policy annotate. The chart notes that, so it outlasts a drain.
pub const REACH: &str = "wherewhen.policy/reach";

pub struct Policy {
    read: ClusterAdmissionPolicy,
    pub object: Value,
    /// The resources on which it may have left records and due times.
    pub annotated_resources: Vec<String>,
}

impl Deref for Policy {
    type Target = ClusterAdmissionPolicy;

    fn deref(&self) -> &Self::Target {
        &self.read
    }
}

impl Policy {
    pub fn read(object: Value) -> Result<Self> {
        let read = ClusterAdmissionPolicy::read(&object)?;
        Ok(Self { annotated_resources: annotated_resources(&read), read, object })
    }

    /// A field of its `spec`, as it is written.
    pub fn field(&self, key: &str) -> &Value {
        self.object.get("spec").and_then(|spec| spec.get(key)).unwrap_or(&Value::Null)
    }

    pub fn is_terminating(&self) -> bool {
        self.object.pointer("/metadata/deletionTimestamp").is_some()
    }

    pub fn is_restorer(&self) -> bool {
        self.annotations.contains_key(RESTORES)
    }

    pub fn verify_digest(&self) -> Option<&String> {
        self.annotations.get(VERIFY_DIGEST)
    }

    /// The first release did not annotate its verifying policies.
    pub fn is_verifying(&self) -> bool {
        self.verify_digest().is_some() || self.name.ends_with("-verify") && !self.spec.mutating
    }

    /// The keys in its settings that draining drops.
    pub fn overriding_settings(&self) -> Vec<&'static str> {
        let Some(contract) = contract(self) else { return Vec::new() };
        let drained = contract.settings.fields().iter().filter(|field| field.schema.is_drained);
        drained.map(|field| field.key).filter(|key| self.spec.settings.get(key).is_some()).collect()
    }
}

fn contract(policy: &ClusterAdmissionPolicy) -> Option<Contract> {
    policy.known.map(|known| (known.contract)())
}

fn annotated_resources(policy: &ClusterAdmissionPolicy) -> Vec<String> {
    #[derive(Default, Deserialize)]
    struct Noted {
        stamped: Vec<String>,
    }
    if policy.install().is_none() || policy.is_monitoring() {
        return Vec::new();
    }
    let mut resources: Vec<_> = policy.webhook.resources().collect();
    if let Some(Contract { sent: Sent::Fixed { with_records, .. }, .. }) = contract(policy) {
        let noted = policy.annotations.get(REACH).and_then(|text| serde_json::from_str::<Noted>(text).ok());
        let noted = noted.unwrap_or_default().stamped;
        resources.retain(|name| {
            noted.contains(name) || with_records.iter().any(|resource| resource.name() == *name)
        });
    }
    resources
}
