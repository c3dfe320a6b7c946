//! `kubectl rollout undo` brings an old template back. A Deployment's record comes with it, and a
//! StatefulSet's does not.

use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_shared::Context;
use wherewhen_shared::baseline::Draft;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::text::keys;

use super::template::{self, CONTAINERS, INIT_CONTAINERS, POD_LEVEL};
use crate::containers::RESOURCES;
use crate::settings::Floors;

/// Where a floor has come back without its record, puts the stored object's value in its place.
pub fn drop_returned_floors(draft: &mut Draft, stored: &Value, evaluation: &Evaluation<'_, Floors<'_>>) {
    let mut containers = template::containers(|place| draft.get(place));
    let stored_containers = BTreeSet::from_iter(template::containers(|place| place.get(stored)));
    containers.retain(|container| stored_containers.contains(container));
    for container in containers {
        for (resource, bounds) in container.bounds(template::amounts(&container)).iter().enumerate() {
            for place in bounds.fields().map(|field| &field.place) {
                let Some(amount) = draft.get(place).and_then(Quantity::from_value) else { continue };
                let is_a_floor = evaluation
                    .effects()
                    .any(|floors| floors.for_container(&container, resource) == Some(&amount));
                if is_a_floor && !draft.records().names(&place.id()) {
                    draft.restore(place, place.get(stored).cloned());
                }
            }
        }
    }
}

/// The warning for a rollback that, with these resources, ends at the template that is stored.
pub fn fruitless(fields: &Value, context: &Context<'_>) -> Option<String> {
    let request = &context.request;
    let brings = |key: &str| annotation(request.object, key).is_some();
    let is_rollback = request.is_rollback()
        || request.kind == "Deployment"
            && (brings("deployment.kubernetes.io/revision")
                || brings(&context.own_key(keys::SCALING.baseline)))
            && request.may_be_rollback();
    let template_of = |object: Json<'_>| object.at(&["spec", "template"]).to_value().ok();
    if !is_rollback {
        return None;
    }
    let mut sent = template_of(request.object)?;
    let mut stored = template_of(request.old?)?;
    let stored_amounts = take_amounts(stored.get_mut("spec")?);
    let mut floored = with_resources_of(fields, sent.get("spec")?);
    take_amounts(sent.get_mut("spec")?);
    (sent == stored && take_amounts(&mut floored) == stored_amounts).then(|| {
        "this rollback changes nothing: that revision differs only by a scheduled resource floor; pick an earlier one from `kubectl rollout history`, and give it to --to-revision".to_owned()
    })
}

/// The working copy's resources, with its containers in the order of this pod spec's.
fn with_resources_of(fields: &Value, spec: &Value) -> Value {
    let in_order = |list: &'static str| {
        let containers = spec.get(list).and_then(Value::as_array).into_iter().flatten();
        let briefs =
            containers.filter_map(|container| fields.get(list)?.get(container.get("name")?.as_str()?));
        (list, briefs.cloned().collect::<Value>())
    };
    let of_pod = (POD_LEVEL, fields.get(POD_LEVEL).cloned().unwrap_or_default());
    [in_order(CONTAINERS), in_order(INIT_CONTAINERS), of_pod].into_iter().collect()
}

/// Takes the amounts that a floor can change out of a pod spec, so that they compare by meaning.
fn take_amounts(spec: &mut Value) -> Vec<Option<Quantity>> {
    let mut amounts = Vec::new();
    let mut take_from = |holder: &mut Value| {
        let resources =
            holder.as_object_mut().and_then(|members| members.remove(POD_LEVEL)).unwrap_or_default();
        for side in ["requests", "limits"] {
            amounts
                .extend(RESOURCES.map(|resource| Quantity::from_value(resources.get(side)?.get(resource)?)));
        }
    };
    for list in [CONTAINERS, INIT_CONTAINERS] {
        spec.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().for_each(&mut take_from);
    }
    take_from(spec);
    amounts
}
