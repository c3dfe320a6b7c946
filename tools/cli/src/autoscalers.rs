//! The objects that decide a workload's replicas.

use anyhow::Result;
use serde_json::Value;

use crate::catalog::Served;
use crate::documents::text_at;
use crate::object::{self, ObjectId};
use crate::world::World;

pub const TORTOISE: &str = "Tortoise";

/// Each with its group, and where it names its workload.
const KINDS: [(&str, &str, &str); 3] = [
    ("HorizontalPodAutoscaler", "autoscaling", "/spec/scaleTargetRef"),
    ("ScaledObject", "keda.sh", "/spec/scaleTargetRef"),
    (TORTOISE, "autoscaling.mercari.com", "/spec/targetRefs/scaleTargetRef"),
];

pub fn is_kind(served: &Served) -> bool {
    KINDS.iter().any(|(kind, group, _)| served.kind == *kind && served.group() == *group)
}

/// The namespace, kind and name of the workload that this object scales.
pub fn target_of(object: &Value) -> Option<[&str; 3]> {
    let (_, _, pointer) = KINDS.iter().find(|(kind, ..)| text_at(object, "/kind") == *kind)?;
    let target = object.pointer(pointer)?;
    let kind = target.get("kind").and_then(Value::as_str).unwrap_or("Deployment");
    Some([text_at(object, "/metadata/namespace"), kind, text_at(target, "/name")])
}

pub fn as_target(object: &Value) -> [&str; 3] {
    ["/metadata/namespace", "/kind", "/metadata/name"].map(|at| text_at(object, at))
}

/// The object, and then the autoscalers through which a rule may act on it.
pub fn with_those_of(object: Value, world: &World) -> Result<Vec<Value>> {
    let (id, mut related) = (ObjectId::of(&object), Vec::new());
    let is_scalable = ["/spec/template", "/spec/replicas"].iter().any(|at| object.pointer(at).is_some());
    // An HPA may itself be the work of a ScaledObject or a Tortoise.
    if let Some(workload) = target_of(&object).or(is_scalable.then(|| as_target(&object))) {
        for kind in world.catalog.all().iter().filter(|kind| is_kind(kind) && !id.namespace.is_empty()) {
            let listed = world.list_allowed(kind, Some(&id.namespace))?.into_iter().flatten();
            related.extend(listed.filter(|other| {
                target_of(other) == Some(workload) && ObjectId::of(other) != id && !object::is_passive(other)
            }));
        }
    }
    related.insert(0, object);
    Ok(related)
}
