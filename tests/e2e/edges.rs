//! Placement on both sides of a schedule's edge, with the real scheduler and workload controllers.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::lifecycle::{CHART, Cluster};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::{replaceable, runs_on, with_waker};

fn values(night: &Value) -> Value {
    let rule = |name: &str, schedule: Value, buy: &str| json!({ "name": name, "namespaces": ["ci"], "schedule": schedule, "nodeSelector": { "buy": buy } });
    let rules = [
        rule("by-day", json!({ "calendar": "night", "outside": true }), "on-demand"),
        patched(rule("by-night", json!({ "calendar": "night" }), "spot"), json!({ "running": "rollout" })),
    ];
    json!({
        "calendars": [{ "name": "night", "timeZone": "UTC", "windows": [night] }],
        "policies": { "affinity-merger": { "enabled": true, "verify": true, "settings": { "rules": rules } } },
        "waker": { "sweepEvery": "5s" },
    })
}

fn runners() -> Value {
    replaceable("ci", "runners")
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn pods_follow_the_clock_with_one_rollout_at_each_edge() {
    let plane = ControlPlane::start().with_controllers();
    plane.apply(&[namespace("ci")]);
    plane.apply(&["on-demand", "spot"].map(|buy| node(buy, json!({ "buy": buy }))));
    let mut release = with_waker(plane, &values(&window(in_seconds(3600), in_seconds(7200))));
    let (dusk, dawn) = (in_seconds(45), in_seconds(80));
    release.upgrade(&values(&window(dusk, dawn)));
    let plane = &release.plane;
    let revision = |name: &str| {
        plane.get(&format!("deployment {name} -n ci"))["metadata"]["annotations"]["deployment.kubernetes.io/revision"].take()
    };
    let stays_at = |wanted: &str| {
        plane.apply(&[runners()]);
        plane.kubectl("replace -f -", runners()).ok();
        plane.kubectl("apply --server-side -f -", runners()).ok();
        release.sweep_once().ok();
        eventually("the controller has seen the last write", || {
            let stored = plane.get("deployment runners -n ci");
            stored["status"]["observedGeneration"] == stored["metadata"]["generation"]
                && !revision("runners").is_null()
        });
        assert_eq!((revision("runners"), revision("database")), (wanted.into(), "1".into()));
    };
    let lone_pod = |name: &str| {
        plane.apply(&[patched(
            object("v1", "Pod", "ci", name, pod_spec()),
            json!({ "metadata": { "labels": { "owner": name } } }),
        )]);
    };

    plane.apply(&[runners()]);
    let database =
        patched(workload("Deployment", "ci", "database"), yaml("spec: {strategy: {type: Recreate}}"));
    assert_mentions(&plane.kubectl("create -f -", database).err, &["by-night", "Recreate"]);
    let stubborn = patched(
        workload("Deployment", "ci", "stubborn"),
        yaml("spec: {template: {spec: {nodeSelector: {buy: on-demand}}}}"),
    );
    assert_mentions(&plane.kubectl("create -f -", stubborn).failed(), &["when rule \"by-night\" opens"]);
    lone_pod("early");
    for owner in ["runners", "database", "early"] {
        runs_on(plane, "ci", owner, "on-demand");
    }
    stays_at("1");

    sleep_until(dusk);
    lone_pod("late");
    for (owner, node) in
        [("runners", "spot"), ("late", "spot"), ("database", "on-demand"), ("early", "on-demand")]
    {
        runs_on(plane, "ci", owner, node);
    }
    stays_at("2");

    sleep_until(dawn);
    runs_on(plane, "ci", "runners", "on-demand");
    runs_on(plane, "ci", "late", "spot");
    stays_at("3");
    assert_eq!(annotation(&plane.get("deployment runners -n ci"), "affinity-due"), None);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn both_annotations_go_with_the_rule_and_with_the_release() {
    let cluster = Cluster::with_stand_in();
    let plane = &cluster.plane;
    plane.apply(&[namespace("ci")]);
    let at_night = values(&window(in_seconds(-60), in_seconds(7200)));
    let is_stamped = |wanted: bool| {
        let stored = plane.get("deployment runners -n ci");
        let marks =
            [annotation(&stored, "affinity-due"), annotation(&stored["spec"]["template"], "affinity-rules")];
        marks.map(|mark| mark.is_some()) == [wanted; 2]
    };
    plane.apply(&[runners()]);

    cluster.deploy(CHART, &at_night).ok();
    eventually("a sweep has found the Deployment", || is_stamped(true));
    cluster
        .deploy(
            CHART,
            &patched(at_night.clone(), yaml("policies: {affinity-merger: {settings: {rules: []}}}")),
        )
        .ok();
    eventually("its annotations have gone with the rule", || is_stamped(false));

    cluster.deploy(CHART, &at_night).ok();
    eventually("a sweep has found it again", || is_stamped(true));
    cluster.uninstall().ok();
    assert!(is_stamped(false));
}
