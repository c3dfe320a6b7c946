use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_tests::control_plane::objects::{patched, workload};
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::yaml;

/// Both time policies, with rule objects as their only rules.
pub fn time_values() -> Value {
    yaml(
        "policies:
          time-window-annotator:
            enabled: true
            settings: {allowedPrefixes: [example.com/], rulesFrom: {apiVersion: @/v1alpha1, kind: AnnotationScheduleRule}}
          scheduled-scaler:
            enabled: true
            settings: {maximum: {replicas: 50}, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}",
    )
}

pub fn with_waker(plane: ControlPlane, values: &Value) -> Release {
    let mut release = Release::install(plane, values);
    release.start_waker();
    release
}

/// A Deployment whose rollout does not wait for pods to get ready, which with no kubelet they never do.
pub fn replaceable(namespace: &str, name: &str) -> Value {
    let strategy = yaml("spec: {replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 100%}}}");
    patched(workload("Deployment", namespace, name), strategy)
}

#[track_caller]
pub fn runs_on(plane: &ControlPlane, namespace: &str, owner: &str, node: &str) {
    eventually(&format!("the pods of {namespace}/{owner} are bound to {node}"), || {
        let pods = plane.list(&format!("pods -n {namespace} -l owner={owner}"));
        let bound: BTreeSet<_> = pods.iter().map(|pod| pod["spec"]["nodeName"].as_str()).collect();
        bound == BTreeSet::from([Some(node)])
    });
}
