//! KEDA's operator.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Recipe, Release};
use wherewhen_tests::process::Daemon;
use wherewhen_tests::{annotation, yaml};

use crate::support::{controller, with_crds};

fn start() -> (Daemon, Release) {
    let crds = [
        "scaledobjects.keda.sh",
        "scaledjobs.keda.sh",
        "triggerauthentications.keda.sh",
        "clustertriggerauthentications.keda.sh",
        "cloudeventsources.eventing.keda.sh",
        "clustercloudeventsources.eventing.keda.sh",
    ];
    let values = yaml(
        "policies:
          scheduled-scaler:
            enabled: true
            resources: [scaledobjects]
            settings: {maximum: {replicas: 50}, allowLowering: true, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}",
    );
    let mut release = Release::install(with_crds(ControlPlane::start().with_controllers(), &crds), &values);
    release.start_waker();
    let flags = [
        "--cert-dir=.",
        "--metrics-bind-address=0",
        "--health-probe-bind-address=0",
        "--metrics-service-bind-address=127.0.0.1:0",
    ];
    let environment =
        [("WATCH_NAMESPACE", ""), ("POD_NAMESPACE", "default"), ("KEDA_CLUSTER_OBJECT_NAMESPACE", "default")];
    (controller(&release.plane, "keda-operator", |command| command.args(flags).envs(environment)), release)
}

/// A Deployment and its ScaledObject, whose only trigger is active for a minute in each leap year.
fn idle_worker(name: &str, counts: &str) -> [Value; 2] {
    let trigger = yaml(
        "{type: cron, metadata: {timezone: UTC, start: 0 0 29 2 *, end: 1 0 29 2 *, desiredReplicas: '9'}}",
    );
    let spec = json!({ "scaleTargetRef": { "name": name }, "pollingInterval": 1, "cooldownPeriod": 1, "triggers": [trigger] });
    [
        workload("Deployment", "default", name),
        object("keda.sh/v1alpha1", "ScaledObject", "default", name, patched(spec, yaml(counts))),
    ]
}

#[track_caller]
fn runs(plane: &ControlPlane, name: &str, replicas: u32) {
    plane.reaches(&format!("deployment {name}"), "/spec/replicas", replicas);
    plane.reaches(
        &format!("deployment {name}"),
        "/status/replicas",
        json!((replicas > 0).then_some(replicas)),
    );
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn a_floor_holds_on_an_idle_object_and_it_idles_again_afterwards() {
    let (_keda, release) = start();
    let plane = &release.plane;
    plane.apply(
        &[
            idle_worker("idling", "{idleReplicaCount: 0, minReplicaCount: 2, maxReplicaCount: 3}"),
            idle_worker("plain", "{}"),
        ]
        .concat(),
    );
    ["idling", "plain"].into_iter().for_each(|name| runs(plane, name, 0));

    let end = in_seconds(40);
    let floor = json!({
        "schedule": window(in_seconds(0), end),
        "selector": {},
        "targetRefs": { "kind": "ScaledObject" },
        "strategy": { "static": { "minimumMinReplicas": 5 } },
    });
    plane.apply(&[rule("ScheduledScaling", "default", "peak", floor)]);
    for name in ["idling", "plain"] {
        runs(plane, name, 5);
        plane.reaches(&format!("hpa keda-hpa-{name}"), "/spec/minReplicas", 5);
    }
    // Many times its polling interval and its cooldown.
    sleep_until(end - 5);
    assert_eq!(plane.get("deployment idling")["spec"]["replicas"], 5);

    ["idling", "plain"].into_iter().for_each(|name| runs(plane, name, 0));
    let spec = plane.get("scaledobject idling")["spec"].take();
    assert_eq!(
        ["idleReplicaCount", "minReplicaCount", "maxReplicaCount"].map(|key| spec[key].as_u64()),
        [0, 2, 3].map(Some)
    );
    plane.reaches("hpa keda-hpa-idling", "/spec/maxReplicas", 3);
    release.expect_clean().ok();
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn it_sleeps_and_wakes_alone_or_with_its_whole_namespace() {
    let (_keda, release) = start();
    let plane = &release.plane;
    plane.apply(&idle_worker("worker", "{minReplicaCount: 2}"));
    runs(plane, "worker", 2);

    for (name, scope) in [("alone", "{selector: {}, targetRefs: {kind: ScaledObject}}"), ("everything", "{}")]
    {
        let dawn = in_seconds(30);
        let night = json!({ "schedule": window(in_seconds(0), dawn), "strategy": { "sleep": {} } });
        plane.apply(&[rule("ScheduledScaling", "default", name, patched(night, yaml(scope)))]);
        runs(plane, "worker", 0);
        sleep_until(dawn - 5);
        assert_eq!(plane.get("deployment worker")["spec"]["replicas"], 0, "{name}");
        assert_eq!(annotation(&plane.get("scaledobject worker"), "scaling-rules"), Some(name));

        runs(plane, "worker", 2);
        plane.reaches("hpa keda-hpa-worker", "/spec/minReplicas", 2);
        plane.reaches(
            "scaledobject worker",
            "/metadata/annotations/autoscaling.keda.sh~1paused-replicas",
            Value::Null,
        );
    }
    release.expect_clean().ok();
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn the_annotators_recipe_pauses_it_for_the_night() {
    let (_keda, mut release) = start();
    release.plane.apply(&[namespace("staging")]);
    let staged = idle_worker("worker", "{minReplicaCount: 2}")
        .map(|object| patched(object, yaml("metadata: {namespace: staging}")));
    release.plane.apply(&staged);
    let policy = Recipe::named("keda-nights").read("policy.yaml").remove(0);
    for (at, replicas) in
        [("2027-03-24T15:00:00Z", 2), ("2027-03-25T03:00:00Z", 0), ("2027-03-25T15:00:00Z", 2)]
    {
        release.add_policies(vec![patched(
            policy.clone(),
            json!({ "spec": { "settings": { "evaluateAt": at } } }),
        )]);
        release.plane.kubectl("annotate scaledobjects --all -n staging wherewhen.policy/none-", "").ok();
        runs(&release.plane, "worker -n staging", replicas);
    }
}
