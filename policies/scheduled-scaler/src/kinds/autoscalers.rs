//! What the kinds of autoscaler mean to the waker and the CLI.

use std::ops::RangeInclusive;

use serde_json::Value;
use wherewhen_shared::contract::{AutoscalerKind, FromZero};

use super::known::{AUTOSCALER, KEDA_MANAGER, KEDA_PAUSED, KEDA_PAUSED_REPLICAS, SCALED_OBJECT, TORTOISE};

const HPA: AutoscalerKind = AutoscalerKind {
    resource: AUTOSCALER,
    target_ref: "/spec/scaleTargetRef",
    replicas: |hpa| Some(count(hpa, "minReplicas").unwrap_or(1.0)..=count(hpa, "maxReplicas")?),
    from_zero: None,
    copies_annotations: false,
    names_in_status: None,
};

pub const ALL: &[AutoscalerKind] = &[
    HPA,
    AutoscalerKind {
        resource: SCALED_OBJECT,
        replicas: replicas_of_scaled_object,
        from_zero: Some(FromZero { controller: "KEDA", manager: KEDA_MANAGER, is_paused }),
        copies_annotations: true,
        ..HPA
    },
    AutoscalerKind {
        resource: TORTOISE,
        target_ref: "/spec/targetRefs/scaleTargetRef",
        replicas: |_| None,
        names_in_status: Some(AUTOSCALER),
        ..HPA
    },
];

fn count(object: &Value, key: &str) -> Option<f64> {
    object.get("spec")?.get(key)?.as_f64()
}

fn annotation<'o>(object: &'o Value, key: &str) -> Option<&'o str> {
    object.pointer("/metadata/annotations")?.get(key)?.as_str()
}

fn is_paused(object: &Value) -> bool {
    annotation(object, KEDA_PAUSED_REPLICAS) == Some("0") || annotation(object, KEDA_PAUSED) == Some("true")
}

fn replicas_of_scaled_object(object: &Value) -> Option<RangeInclusive<f64>> {
    let paused =
        annotation(object, KEDA_PAUSED_REPLICAS).and_then(|count| count.parse::<u32>().ok()).map(f64::from);
    let least = paused.or(count(object, "idleReplicaCount")).or(count(object, "minReplicaCount"));
    Some(least.unwrap_or(0.0)..=paused.or(count(object, "maxReplicaCount")).unwrap_or(100.0))
}
