//! The recipes for node pools, with the real scheduler.

use std::collections::BTreeSet;

use serde_json::json;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Recipe};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::{replaceable, runs_on};

#[test]
#[ignore = "needs a control plane: make e2e"]
fn an_exclusive_pool_takes_its_team_and_nobody_else() {
    let release = Recipe::named("node-pools").install(ControlPlane::start().with_controllers());
    let plane = &release.plane;
    let tainted = yaml("spec: {taints: [{key: dedicated, value: a, effect: NoSchedule}]}");
    plane.apply(&[
        patched(node("own", json!({ "pool": "a", "disk": "ssd" })), tainted),
        node("common", json!({ "disk": "ssd" })),
    ]);
    plane.apply(
        &["team-a", "default"]
            .map(|team| patched(workload("Deployment", team, "web"), yaml("spec: {replicas: 6}"))),
    );
    runs_on(plane, "team-a", "web", "own");
    runs_on(plane, "default", "web", "common");

    let intruder = patched(
        object("v1", "Pod", "default", "intruder", pod_spec()),
        yaml("spec: {nodeSelector: {pool: a}}"),
    );
    let tolerating = yaml("spec: {tolerations: [{operator: Exists}]}");
    assert_mentions(
        &plane.kubectl("create -f -", patched(intruder.clone(), tolerating)).failed(),
        &["is reserved"],
    );
    plane.apply(&[intruder]);
    plane.reaches("pod intruder", "/status/conditions/0/reason", "Unschedulable");
    let addition =
        r#"[{"op":"add","path":"/spec/tolerations/-","value":{"key":"dedicated","operator":"Exists"}}]"#;
    assert_mentions(
        &plane.kubectl(&format!("patch pod intruder --type json -p {addition}"), "").failed(),
        &["is reserved"],
    );
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_pool_is_emptied_by_choosing_again() {
    let recipe = Recipe::named("tenant-pools");
    let mut release = recipe.install(ControlPlane::start().with_controllers());
    let tenants = ["blog", "wiki", "shop", "news"];
    let pool_of = |plane: &ControlPlane, tenant: &str| {
        annotation(&plane.get(&format!("namespace {tenant}")), "target").unwrap().to_owned()
    };
    let plane = &release.plane;
    plane.apply(&["shared-1", "shared-2", "dedicated"].map(|pool| node(pool, json!({ "pool": pool }))));
    for tenant in tenants {
        plane.apply(&[patched(namespace(tenant), json!({ "metadata": { "labels": { "tenant": tenant } } }))]);
        plane.apply(&[replaceable(tenant, "web")]);
        runs_on(plane, tenant, "web", &pool_of(plane, tenant));
    }
    assert_eq!(tenants.iter().map(|tenant| pool_of(plane, tenant)).collect::<BTreeSet<_>>().len(), 2);

    let mut policies = recipe.read("policy.yaml");
    policies[0]["spec"]["settings"]["targets"][0]["ready"] = false.into();
    release.add_policies(policies);
    let plane = &release.plane;
    plane
        .kubectl("annotate namespaces -l wherewhen.policy/target=shared-1 wherewhen.policy/reassign=true", "")
        .ok();
    for tenant in tenants {
        assert_eq!(annotation(&plane.get(&format!("namespace {tenant}")), "reassign"), None);
        // The policy server keeps a Namespace for 5 s.
        eventually("new pods go to the other pool", || {
            let pod = object("v1", "Pod", tenant, "trial", pod_spec());
            plane.kubectl("create --dry-run=server -o yaml -f -", pod).ok().contains("pool: shared-2")
        });
        plane.kubectl(&format!("rollout restart deployment -n {tenant}"), "").ok();
        runs_on(plane, tenant, "web", "shared-2");
    }
}
