//! What the chart has noted on one of the release's policies.

use serde::Deserialize;
pub use wherewhen_installed::ClusterAdmissionPolicy as Policy;
use wherewhen_shared::contract::{Contract, Sent};

/// On a policy that verifies another's work: a digest of its spec.
pub const VERIFY_DIGEST: &str = "wherewhen.policy/twin";
/// On a policy that stays in force until its successor has a webhook.
pub const RETIRING: &str = "wherewhen.policy/retiring";
const REACH: &str = "wherewhen.policy/reach";

/// Earlier releases did not annotate their verifying policies.
pub fn is_verifying(policy: &Policy) -> bool {
    policy.annotations.contains_key(VERIFY_DIGEST)
        || policy.name.ends_with("-verify") && !policy.spec.mutating
}

fn contract(policy: &Policy) -> Option<Contract> {
    policy.known.map(|known| (known.contract)())
}

/// The keys in its settings that draining drops.
pub fn overriding_settings(policy: &Policy) -> Vec<&'static str> {
    let Some(contract) = contract(policy) else { return Vec::new() };
    let drained = contract.settings.fields().iter().filter(|field| field.schema.is_drained);
    drained.map(|field| field.key).filter(|key| policy.spec.settings.get(key).is_some()).collect()
}

/// The resources on which it may have left annotations.
pub fn annotated_resources(policy: &Policy) -> Vec<String> {
    #[derive(Default, Deserialize)]
    struct Noted {
        /// What only some settings make it annotate. The chart notes that, so it outlasts a drain.
        stamped: Vec<String>,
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
