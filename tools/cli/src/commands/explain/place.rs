//! Why an object has its target, its clusters or its nodes.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::admission::Ground;
use wherewhen_shared::contract;

use crate::objects::object::annotation;
use crate::simulation::chain::PolicyTrace;
use crate::simulation::pods;
use crate::simulation::world::World;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    /// `target`, `clusters` or `nodes`.
    pub of: &'static str,
    pub value: Option<String>,
    /// For an object that has none, as when it is older than the policy.
    pub would_get: Option<String>,
    pub policy: Option<String>,
    pub reasons: Vec<Ground>,
    /// Why a new object like it, or a new pod of it, would be refused now.
    pub refusal: Option<String>,
    pub to_change: &'static str,
}

/// With the traces that tell it. An update decides nothing anew, so the object is sent as if it were new.
pub fn of(object: &Value, world: &World) -> Result<(Vec<Placement>, Vec<PolicyTrace>)> {
    let (mut found, mut traces) = (Vec::new(), Vec::new());
    let pod = pods::of(object);
    for (sent, user, is_pod) in
        [(object, "wherewhen", false)].into_iter().chain(pod.iter().map(|(pod, user)| (pod, *user, true)))
    {
        let outcome = world.create(&world.chain, sent, user)?;
        for traced in outcome.traces {
            let Some(policy) = world.policy(&traced.policy).filter(|policy| !policy.is_timed()) else {
                continue;
            };
            let refusal = outcome.rejection.as_ref().filter(|remark| remark.policy == policy.name);
            let placement = policy.known.placement.filter(|placement| !is_pod || placement.key.is_none());
            let Some(contract::Placement { of, key, to_change, verb, .. }) = placement else { continue };
            let value = key.and_then(|key| annotation(object, key));
            let given = key.zip(outcome.changed.as_ref()).and_then(|(key, new)| annotation(new, key));
            let would_get = if value.is_none() { given } else { None };
            let mut reasons = traced.trace.reasons.clone();
            if would_get.is_some() {
                for reason in &mut reasons {
                    if let Some(choice) = reason.text.strip_prefix(verb) {
                        reason.text = format!("it would get{choice}");
                    }
                }
            }
            if refusal.is_some() || value.or(would_get).is_some() || !reasons.is_empty() {
                found.push(Placement {
                    of,
                    value: value.map(str::to_owned),
                    would_get: would_get.map(str::to_owned),
                    policy: Some(policy.name.clone()),
                    reasons,
                    refusal: refusal.map(|remark| remark.message.clone()),
                    to_change,
                });
            }
            traces.push(traced);
        }
    }
    for contract::Placement { of, key, to_change, .. } in
        wherewhen_linked::all().filter_map(|known| known.placement)
    {
        if let Some(value) = key.and_then(|key| annotation(object, key))
            && !found.iter().any(|known| known.of == of)
        {
            let value = Some(value.to_owned());
            found.push(Placement {
                of,
                value,
                would_get: None,
                policy: None,
                reasons: Vec::new(),
                refusal: None,
                to_change,
            });
        }
    }
    Ok((found, traces))
}
