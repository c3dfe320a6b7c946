//! The API server refuses an object with a field of the wrong type, as `replicas: "4"`, so no policy ever decides on it.

use k8s_openapi::api::{apps, autoscaling, batch, core, policy};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wherewhen_shared::text::message::{one_line, quote};

use crate::input::documents::text_at;

/// The first such field, and what is wrong with it.
pub fn fault(object: &Value) -> Option<String> {
    match (text_at(object, "/apiVersion"), text_at(object, "/kind")) {
        ("v1", "ConfigMap") => as_type::<core::v1::ConfigMap>(object, ""),
        ("v1", "Pod") => parts::<core::v1::PodSpec>(object),
        ("v1", "ResourceQuota") => parts::<core::v1::ResourceQuotaSpec>(object),
        ("apps/v1", "DaemonSet") => parts::<apps::v1::DaemonSetSpec>(object),
        ("apps/v1", "Deployment") => parts::<apps::v1::DeploymentSpec>(object),
        ("apps/v1", "ReplicaSet") => parts::<apps::v1::ReplicaSetSpec>(object),
        ("apps/v1", "StatefulSet") => parts::<apps::v1::StatefulSetSpec>(object),
        ("autoscaling/v1", "HorizontalPodAutoscaler") => {
            parts::<autoscaling::v1::HorizontalPodAutoscalerSpec>(object)
        }
        ("autoscaling/v2", "HorizontalPodAutoscaler") => {
            parts::<autoscaling::v2::HorizontalPodAutoscalerSpec>(object)
        }
        ("batch/v1", "CronJob") => parts::<batch::v1::CronJobSpec>(object),
        ("batch/v1", "Job") => parts::<batch::v1::JobSpec>(object),
        ("policy/v1", "PodDisruptionBudget") => parts::<policy::v1::PodDisruptionBudgetSpec>(object),
        ("argoproj.io/v1alpha1", "Rollout") => counts(object, &["replicas"]),
        ("keda.sh/v1alpha1", "ScaledObject") => {
            counts(object, &["idleReplicaCount", "minReplicaCount", "maxReplicaCount"])
        }
        ("apps/v1", "ControllerRevision") => metadata(object),
        // All their kinds are above.
        (version @ ("apps/v1" | "autoscaling/v1" | "autoscaling/v2" | "batch/v1"), kind) => {
            Some(format!("kind: {version} has no kind {}", quote(kind)))
        }
        _ => metadata(object),
    }
}

fn metadata(object: &Value) -> Option<String> {
    as_type::<ObjectMeta>(object.get("metadata")?, "metadata.")
}

fn parts<Spec: DeserializeOwned>(object: &Value) -> Option<String> {
    metadata(object).or_else(|| as_type::<Option<Spec>>(object.get("spec")?, "spec."))
}

/// Of a custom kind, only the fields that scheduled-scaler reads are known.
fn counts(object: &Value, keys: &[&str]) -> Option<String> {
    let count = |key: &&str| as_type::<Option<i32>>(object.get("spec")?.get(key)?, &format!("spec.{key}"));
    metadata(object).or_else(|| keys.iter().find_map(count))
}

fn as_type<T: DeserializeOwned>(value: &Value, place: &str) -> Option<String> {
    let error = serde_path_to_error::deserialize::<_, T>(value).err()?;
    let path = format!("{place}{}", error.path());
    let problem = error
        .inner()
        .to_string()
        .replace("expected i32", "expected int32")
        .replace("expected i64", "expected int64");
    Some(one_line(&format!("{}: {problem}", path.trim_end_matches('.')), 500).into_owned())
}
