//! The objects that decide a workload's replicas.

use serde_json::Value;

use crate::catalog::Served;
use crate::documents::text_at;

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
