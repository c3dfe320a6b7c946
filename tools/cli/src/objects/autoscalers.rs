//! The objects that decide a workload's replicas.

use serde_json::Value;
use wherewhen_linked::autoscalers;
use wherewhen_shared::contract::AutoscalerKind;

use crate::input::documents::text_at;

pub fn is_kind(group: &str, kind: &str) -> bool {
    autoscalers().any(|known| known.resource.kind == kind && known.resource.group() == group)
}

/// For an object, or for a reference to one.
pub fn kind_of(object: &Value) -> Option<&'static AutoscalerKind> {
    autoscalers().find(|known| known.resource.kind == text_at(object, "/kind"))
}

/// The namespace, kind and name of the workload that this object scales.
pub fn target_of(object: &Value) -> Option<[&str; 3]> {
    let target = object.pointer(kind_of(object)?.target_ref)?;
    let kind = target.get("kind").and_then(Value::as_str).unwrap_or("Deployment");
    Some([text_at(object, "/metadata/namespace"), kind, text_at(target, "/name")])
}

pub fn as_target(object: &Value) -> [&str; 3] {
    ["/metadata/namespace", "/kind", "/metadata/name"].map(|at| text_at(object, at))
}
