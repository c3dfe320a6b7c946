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
        let outcome = world.send(sent, None, user, world.now)?;
        let value = |key| {
            annotation(object, key).or_else(|| annotation(outcome.changed.as_ref()?, key)).map(str::to_owned)
        };
        for traced in outcome.traces {
            let Some(policy) = world.policy(&traced.policy).filter(|policy| !policy.is_timed()) else {
                continue;
            };
            let refusal = outcome.rejection.as_ref().filter(|remark| remark.policy == policy.name);
            let placement = policy.known.placement.filter(|placement| !is_pod || placement.key.is_none());
            let Some(contract::Placement { of, key, to_change, .. }) = placement else { continue };
            let value = key.and_then(value);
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
    for contract::Placement { of, key, to_change, .. } in
        wherewhen_linked::all().filter_map(|known| known.placement)
    {
        if let Some(value) = key.and_then(|key| annotation(object, key))
            && !found.iter().any(|known| known.of == of)
        {
            let value = Some(value.to_owned());
            found.push(Placement { of, value, policy: None, reasons: Vec::new(), refusal: None, to_change });
        }
    }
    Ok((found, traces))
}
