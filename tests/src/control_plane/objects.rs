//! Small objects for a real cluster.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use wherewhen::kinds::Kinds;
use wherewhen_shared::schedule::instant::format_utc;

pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64()
}

pub fn sleep_until(instant: i64) {
    std::thread::sleep(std::time::Duration::from_secs_f64((instant as f64 - now()).max(0.0)));
}

pub fn in_seconds(seconds: i64) -> i64 {
    now() as i64 + seconds
}

pub fn window(start: i64, end: i64) -> Value {
    json!({ "type": "time", "startAt": format_utc(start), "finishAt": format_utc(end) })
}

pub fn namespace(name: &str) -> Value {
    json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } })
}

pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    json!({ "apiVersion": api_version, "kind": kind, "metadata": { "namespace": namespace, "name": name, "labels": { "app": name } }, "spec": spec })
}

/// With no kubelet to confirm it, only a pod with no grace period can be deleted.
pub fn pod_spec() -> Value {
    json!({ "terminationGracePeriodSeconds": 0, "containers": [{ "name": "app", "image": "app:1", "resources": { "requests": { "memory": "1Gi" } } }] })
}

/// A Deployment or a DaemonSet.
pub fn workload(kind: &str, namespace: &str, name: &str) -> Value {
    let labels = json!({ "owner": name });
    object(
        "apps/v1",
        kind,
        namespace,
        name,
        json!({ "selector": { "matchLabels": labels }, "template": { "metadata": { "labels": labels }, "spec": pod_spec() } }),
    )
}

pub fn autoscaler(namespace: &str, name: &str) -> Value {
    let spec = json!({ "minReplicas": 2, "maxReplicas": 5, "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment", "name": name } });
    object("autoscaling/v2", "HorizontalPodAutoscaler", namespace, name, spec)
}

/// The body of a rule that holds every HPA at 20 replicas.
pub fn autoscaler_floor(schedule: Value) -> Value {
    json!({ "schedule": schedule, "selector": {}, "targetRefs": { "kind": "HorizontalPodAutoscaler" }, "strategy": { "static": { "minimumMinReplicas": 20 } } })
}

pub fn rule(kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    object("wherewhen.policy/v1alpha1", kind, namespace, name, spec)
}

pub fn patched(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

pub fn node(name: &str, labels: Value) -> Value {
    let room = json!({ "pods": "100", "cpu": "64", "memory": "512Gi" });
    json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": name, "labels": labels }, "status": { "capacity": room, "allocatable": room } })
}

/// A CRD that takes any object. Only Kubewarden's kinds need a status subresource.
pub fn schemaless_crd(api_version: &str, kind: &str) -> Value {
    let (group, version) = api_version.split_once('/').unwrap();
    let resource = Kinds::default().resource(api_version, kind);
    let schema =
        json!({ "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } });
    let subresources = (group == "policies.kubewarden.io").then(|| json!({ "status": {} }));
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{}.{group}", resource.plural) },
        "spec": {
            "group": group,
            "scope": if resource.is_namespaced { "Namespaced" } else { "Cluster" },
            "names": { "kind": kind, "plural": resource.plural },
            "versions": [{ "name": version, "served": true, "storage": true, "schema": schema, "subresources": subresources }],
        },
    })
}

/// Kubewarden's kinds, with only the defaults and the rule that the chart depends on.
pub fn kubewarden_crds() -> Vec<Value> {
    let policy = json!({
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": true,
        "properties": {
            "timeoutSeconds": { "type": "integer", "default": 10 },
            "mode": {
                "type": "string",
                "default": "protect",
                "x-kubernetes-validations": [{ "rule": "self == 'protect' || oldSelf == 'monitor'" }],
            },
        },
    });
    let kinds = [
        ("ClusterAdmissionPolicy", "clusteradmissionpolicies", "Cluster"),
        ("ClusterAdmissionPolicyGroup", "clusteradmissionpolicygroups", "Cluster"),
        ("AdmissionPolicy", "admissionpolicies", "Namespaced"),
        ("AdmissionPolicyGroup", "admissionpolicygroups", "Namespaced"),
        ("PolicyServer", "policyservers", "Cluster"),
    ];
    let crds = kinds.map(|(kind, plural, scope)| {
        let mut crd = schemaless_crd("policies.kubewarden.io/v1", kind);
        if kind != "PolicyServer" {
            crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = policy.clone();
        }
        let name = format!("{plural}.policies.kubewarden.io");
        patched(crd, json!({ "metadata": { "name": name }, "spec": { "scope": scope, "names": { "plural": plural } } }))
    });
    crds.into()
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}
