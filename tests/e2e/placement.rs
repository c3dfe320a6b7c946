use std::collections::BTreeSet;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{self, namespace, patched, rule, workload};
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::with_waker;

fn node(name: &str, pool: &str, disk: &str) -> Value {
    objects::node(name, json!({ "pool": pool, "disk": disk }))
}

#[track_caller]
fn wait_for_pods_on(plane: &ControlPlane, owner: &str, count: usize, nodes: &[&str]) {
    eventually(&format!("{count} pods of {owner} are bound to {nodes:?}"), || {
        let pods = plane.list(&format!("pods -n acme -l owner={owner}"));
        let bound: BTreeSet<_> =
            pods.iter().map(|pod| pod["spec"]["nodeName"].as_str().unwrap_or_default()).collect();
        pods.len() == count && bound.iter().eq(nodes)
    });
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_tenant_runs_on_its_pool_only() {
    let mut values = yaml(
        "policies:
          target-selector:
            enabled: true
            verify: true
            resources: [namespaces]
            settings:
              targets: [{name: shared}, {name: private, restricted: true}]
              tenantFrom: {label: tenant}
              rules: [{targets: [{name: private}], selector: [{matchTenant: {id: acme}}]}]
          affinity-merger:
            enabled: true
            verify: true
            settings:
              rules:
                - name: private-pool
                  namespaceSelector: {matchLabels: {@/target: private}}
                  loadAffinity: [{nodeSelector: {matchLabels: {pool: private}}}]
                - name: agents
                  selector: {matchLabels: {owner: agent}}
                  loadAffinity: [{nodeSelector: {matchLabels: {disk: ssd}}}]",
    );
    let mut release = with_waker(ControlPlane::start().with_controllers(), &values);
    let plane = &release.plane;
    plane.apply(&[
        node("p1", "private", "ssd"),
        node("p2", "private", "hdd"),
        node("s1", "shared", "ssd"),
        node("s2", "shared", "hdd"),
    ]);
    plane.apply(&[patched(namespace("acme"), json!({ "metadata": { "labels": { "tenant": "acme" } } }))]);
    assert_eq!(annotation(&plane.get("namespace acme"), "target"), Some("private"));
    let forged = patched(namespace("intruder"), yaml("metadata: {labels: {@/target: private}}"));
    assert_mentions(&plane.kubectl("apply -f -", forged).failed(), &["private is restricted"]);

    plane.apply(&[
        patched(workload("Deployment", "acme", "web"), json!({ "spec": { "replicas": 6 } })),
        workload("DaemonSet", "acme", "agent"),
    ]);
    wait_for_pods_on(plane, "web", 6, &["p1", "p2"]);
    wait_for_pods_on(plane, "agent", 1, &["p1"]);
    let contradicting = patched(
        workload("Deployment", "acme", "stray"),
        yaml("spec: {template: {spec: {nodeSelector: {pool: shared}}}}"),
    );
    assert_mentions(
        &plane.kubectl("apply -f -", contradicting).failed(),
        &["private-pool", "pool=private", "pool=shared"],
    );

    // Nobody touches the DaemonSet: the waker sweeps when the policy has its new settings.
    values["policies"]["affinity-merger"]["settings"]["rules"][1]["loadAffinity"][0]["nodeSelector"]["matchLabels"]
        ["disk"] = "hdd".into();
    release.upgrade(&values);
    wait_for_pods_on(&release.plane, "agent", 1, &["p2"]);
    assert_eq!(release.plane.list("replicasets -n acme").len(), 1);

    values["drain"] = true.into();
    release.upgrade(&values);
    wait_for_pods_on(&release.plane, "agent", 4, &["p1", "p2", "s1", "s2"]);
    let agent = release.plane.get("daemonset agent -n acme");
    assert_eq!(
        (annotation(&agent, "affinity-baseline"), &agent["spec"]["template"]["spec"]["affinity"]),
        (None, &Value::Null)
    );
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn targets_and_intents_follow_the_live_cluster() {
    let values = yaml(
        "policies:
          target-selector:
            enabled: true
            resources: [namespaces]
            settings:
              targetsFrom: &fleet {apiVersion: v1, kind: ConfigMap, namespace: fleet, selector: {matchLabels: {role: cluster}}}
              rulesFrom: {apiVersion: @/v1alpha1, kind: TargetScheduling, namespace: fleet}
          placement-validator:
            enabled: true
            resources: [deployments]
            settings: {targetsFrom: *fleet, record: true}",
    );
    let plane = ControlPlane::start();
    plane.apply(&[namespace("fleet")]);
    let release = Release::install(plane, &values);
    let plane = &release.plane;
    let cluster = |name: &str, priority: &str| {
        yaml(&format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: fleet, labels: {{role: cluster, @/priority: '{priority}'}}}}}}"
        ))
    };
    let gets = |object: &Value, key: &str, wanted: &str| {
        eventually(&format!("a new object gets {wanted}"), || {
            let result = plane.kubectl("create --dry-run=server -o json -f -", object).out;
            annotation(&serde_json::from_str(&result).unwrap_or_default(), key) == Some(wanted)
        });
    };
    let with_intent = |leaf: &str| {
        patched(
            workload("Deployment", "default", "app"),
            json!({ "metadata": { "annotations": { "wherewhen.policy/intent": format!("anyOf: [{leaf}]") } } }),
        )
    };
    let (tenant, app) =
        (namespace("tenant"), with_intent("{provider-name: fleet, cluster-label-name: role}"));

    assert_mentions(&plane.kubectl("create -f -", &tenant).failed(), &["no visible target"]);
    plane.apply(&[cluster("east", "1")]);
    gets(&tenant, "target", "fleet/east");
    plane.apply(&[cluster("west", "5")]);
    gets(&tenant, "target", "fleet/west");
    gets(&app, "clusters", "fleet/west");
    let misspelt = with_intent("{provider-name: fleet, cluster-name: wets}");
    assert_mentions(
        &plane.kubectl("apply -f -", misspelt).failed(),
        &["anyOf[0]", "did you mean \"fleet/west\""],
    );

    let scheduling = |name: &str, selector: Value| {
        rule(
            "TargetScheduling",
            "fleet",
            "rules",
            json!({ "rules": [{ "targets": [{ "name": name }], "selector": selector }] }),
        )
    };
    for name in ["east", "west"] {
        plane.apply(&[scheduling(
            name,
            json!([{ "not": { "matchLabel": { "name": "cost-center", "value": 123456 } } }]),
        )]);
        gets(&tenant, "target", &format!("fleet/{name}"));
    }
    assert_mentions(
        &plane.kubectl("apply -f -", scheduling("east", json!([{ "not": { "or": [] } }]))).failed(),
        &["spec.rules[0].selector[0].not.or"],
    );
}
