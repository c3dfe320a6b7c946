//! The pods that a workload's controller would create.

use serde_json::{Value, json};
use wherewhen_shared::kubernetes::request::group_of;

use crate::input::documents::text_at;

/// One pod, and the user that sends it.
pub fn of(workload: &Value) -> Option<(Value, &'static str)> {
    let [api_version, kind, name, namespace] =
        ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"].map(|at| text_at(workload, at));
    let template = match (group_of(api_version), kind) {
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet")
        | ("batch", "Job")
        | ("", "ReplicationController") => "/spec/template",
        ("batch", "CronJob") => "/spec/jobTemplate/spec/template",
        _ => return None,
    };
    let template = workload.pointer(template)?;
    let mut metadata = template.get("metadata").and_then(Value::as_object).cloned().unwrap_or_default();
    metadata.remove("name");
    metadata.insert("generateName".to_owned(), format!("{name}-").into());
    metadata.insert("namespace".to_owned(), namespace.into());
    // A DaemonSet's pods are exempt from the merge, by their owner and their sender.
    if kind == "DaemonSet" {
        metadata.insert(
            "ownerReferences".to_owned(),
            json!([{ "apiVersion": api_version, "kind": kind, "name": name, "controller": true }]),
        );
    }
    let pod =
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template.get("spec")? });
    Some((pod, "system:kube-controller-manager"))
}
