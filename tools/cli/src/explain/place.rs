//! Why an object has its target, its clusters or its nodes.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::admission::Ground;
use wherewhen_shared::contract::Family;
use wherewhen_shared::text::keys;

use crate::chain::PolicyTrace;
use crate::object::annotation;
use crate::preview::pods;
use crate::world::World;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    /// `target`, `clusters` or `nodes`.
    pub of: &'static str,
    pub value: Option<String>,
    pub policy: Option<String>,
    pub reasons: Vec<Ground>,
    /// Why a new object like it, or a new pod of it, would be refused now.
    pub refusal: Option<String>,
    pub to_change: &'static str,
}

const TARGET: (&str, &str) = (
    "target",
    "an assignment is permanent; with allowReassignment, annotate it wherewhen.policy/reassign=true",
);
const CLUSTERS: (&str, &str) = ("clusters", "edit its intent or its chosen clusters");
const NODES: (&str, &str) = ("nodes", "only the policy's rules can change this");

/// With the traces that tell it. An update decides nothing anew, so the object is sent as if it were new.
pub fn of(object: &Value, world: &World) -> Result<(Vec<Placement>, Vec<PolicyTrace>)> {
    let (mut found, mut traces) = (Vec::new(), Vec::new());
    let pod = pods::of(object);
    for (sent, user, is_pod) in
        [(object, "wherewhen", false)].into_iter().chain(pod.iter().map(|(pod, user)| (pod, *user, true)))
    {
        let outcome = world.send(sent, None, user, world.now)?;
        let value = |key| {
            annotation(object, key).or_else(|| annotation(outcome.changed.as_ref()?, key)).map(str::to_owned)
        };
        for traced in outcome.traces {
            let Some(policy) = world.policy(&traced.policy).filter(|policy| !policy.is_timed()) else {
                continue;
            };
            let refusal = outcome.rejection.as_ref().filter(|remark| remark.policy == policy.name);
            let ((of, to_change), value) = match policy.known.linked.name {
                _ if policy.family == Some(Family::Affinity) => (NODES, None),
                _ if is_pod => continue,
                "target-selector" => (TARGET, value(keys::TARGET)),
                _ => (CLUSTERS, value(keys::CLUSTERS)),
            };
            if refusal.is_some() || value.is_some() || !traced.trace.reasons.is_empty() {
                let (policy, refusal) =
                    (Some(policy.name.clone()), refusal.map(|remark| remark.message.clone()));
                found.push(Placement {
                    of,
                    value,
                    policy,
                    reasons: traced.trace.reasons.clone(),
                    refusal,
                    to_change,
                });
            }
            traces.push(traced);
        }
    }
    for ((of, to_change), key) in [(TARGET, keys::TARGET), (CLUSTERS, keys::CLUSTERS)] {
        if let Some(value) = annotation(object, key).filter(|_| !found.iter().any(|known| known.of == of)) {
            let value = Some(value.to_owned());
            found.push(Placement { of, value, policy: None, reasons: Vec::new(), refusal: None, to_change });
        }
    }
    Ok((found, traces))
}
