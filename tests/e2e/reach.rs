//! The chart's webhooks are only as wide as the rules, and still leave nothing held.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, root, yaml};

use crate::support::with_waker;

const WEBHOOK_CALLS: &str = "apiserver_admission_webhook_request_total";

fn in_environment(name: &str, environment: &str) -> Value {
    patched(namespace(name), json!({ "metadata": { "labels": { "env": environment } } }))
}

/// Each policy has one rule, which is always open, for each of the environments.
fn values(environments: &[&str]) -> Value {
    let rules = |effect: &str| -> Vec<_> {
        let rule = |name: &&str| {
            yaml(&format!(
                "{{name: {name}, namespaceSelector: {{matchLabels: {{env: {name}}}}}, schedule: {{type: time, startAt: '2020-01-01'}}, {effect}}}"
            ))
        };
        environments.iter().map(rule).collect()
    };
    let field = yaml(
        "{name: ready, apiVersion: apps/v1, kind: Deployment, path: spec.minReadySeconds, type: integer}",
    );
    json!({ "policies": {
        "time-window-annotator": { "enabled": true, "settings": { "rules": rules("targetResources: [deployments], annotations: {example.com/mode: night}") } },
        "field-scheduler": { "enabled": true, "settings": { "fields": [field], "rules": rules("set: {ready: 30}") } },
    } })
}

#[track_caller]
fn becomes(plane: &ControlPlane, namespace: &str, is_held: bool) {
    eventually(&format!("{namespace}/web is held: {is_held}"), || {
        let web = plane.get(&format!("deployment web -n {namespace}"));
        let has_records =
            ["annotations-baseline", "fields-baseline"].map(|key| annotation(&web, key).is_some());
        has_records == [is_held; 2]
            && web["spec"]["minReadySeconds"] == if is_held { 30 } else { 5 }
            && web["metadata"]["annotations"]["example.com/mode"].is_string() == is_held
    });
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn an_object_is_restored_when_its_namespace_loses_its_label_or_its_rule_is_removed() {
    let namespaces = [("relabelled", "dev"), ("stays", "dev"), ("loses-its-rule", "test"), ("joins", "prod")];
    let plane = ControlPlane::start();
    for (name, environment) in namespaces {
        let web = patched(workload("Deployment", name, "web"), yaml("spec: {minReadySeconds: 5}"));
        plane.apply(&[in_environment(name, environment), web]);
    }
    let mut release = with_waker(plane, &values(&["dev", "test"]));
    for (name, environment) in namespaces {
        becomes(&release.plane, name, environment != "prod");
    }

    release.plane.kubectl("label namespace relabelled env-", "").ok();
    release.plane.kubectl("label namespace joins env=dev --overwrite", "").ok();
    becomes(&release.plane, "relabelled", false);
    becomes(&release.plane, "joins", true);

    release.upgrade(&values(&["dev"]));
    becomes(&release.plane, "loses-its-rule", false);
    becomes(&release.plane, "stays", true);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_pod_that_no_rule_can_reach_costs_no_webhook_call_and_no_dry_run() {
    let example = yaml(&std::fs::read_to_string(root().join("examples/chart-values.yaml")).unwrap());
    let release = with_waker(ControlPlane::start(), &example);
    let plane = &release.plane;
    plane
        .apply(&[namespace("other"), patched(namespace("shop"), yaml("metadata: {labels: {tenant: shop}}"))]);
    let cost_of_a_pod = |namespace: &str| {
        let counts = || {
            [(WEBHOOK_CALLS, ""), ("apiserver_request_total", r#"dry_run="All""#)]
                .map(|(counter, label)| plane.counted(counter, &[label]))
        };
        let before = counts();
        plane.apply(&[object("v1", "Pod", namespace, &format!("web-{}", in_seconds(0)), pod_spec())]);
        sleep_until(in_seconds(4));
        let after = counts();
        [after[0] - before[0], after[1] - before[1]]
    };
    // The sweeps that follow the waker's start look at every pod.
    eventually("a new pod costs nothing", || cost_of_a_pod("other") == [0, 0]);
    assert!(cost_of_a_pod("shop")[0] >= 3);
}
