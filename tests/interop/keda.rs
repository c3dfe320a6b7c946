//! KEDA's operator, and its admission webhook.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Recipe, Release};
use wherewhen_tests::process::{Daemon, eventually, free_port};
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::{controller, with_crds};

struct Keda {
    _operator: Daemon,
    _webhook: Daemon,
}

fn start() -> (Keda, Release) {
    start_with(yaml(
        "{resources: [scaledobjects], settings: {maximum: {replicas: 50}, allowLowering: true, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}}",
    ))
}

/// With these rules in the settings, so that no rule object's sweeps come to the waker's aid.
fn start_with_rules(rules: Value) -> (Keda, Release) {
    start_with(json!({ "resources": ["scaledobjects"], "settings": { "rules": rules } }))
}

fn start_with(scaler: Value) -> (Keda, Release) {
    let crds = [
        "scaledobjects.keda.sh",
        "scaledjobs.keda.sh",
        "triggerauthentications.keda.sh",
        "clustertriggerauthentications.keda.sh",
        "cloudeventsources.eventing.keda.sh",
        "clustercloudeventsources.eventing.keda.sh",
    ];
    let values = json!({ "policies": { "scheduled-scaler": patched(scaler, json!({ "enabled": true })) } });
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
    let plane = &release.plane;
    let operator = controller(plane, "keda-operator", |command| command.args(flags).envs(environment));
    let port = free_port();
    let webhook = controller(plane, "keda-admission-webhooks", |command| {
        command.args(&flags[..3]).arg(format!("--port={port}")).envs(environment)
    });
    let keda = Keda { _operator: operator, _webhook: webhook.listening_on(port) };
    let ca = BASE64_STANDARD.encode(std::fs::read(plane.file("ca.crt")).unwrap());
    plane.apply(&[json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": { "name": "keda" },
        "webhooks": [{
            "name": "scaledobject.keda.sh",
            "clientConfig": { "url": format!("https://127.0.0.1:{port}/validate-keda-sh-v1alpha1-scaledobject"), "caBundle": ca },
            "rules": [{ "apiGroups": ["keda.sh"], "apiVersions": ["v1alpha1"], "resources": ["scaledobjects"], "operations": ["CREATE", "UPDATE"] }],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }],
    })]);
    (keda, release)
}

/// The whole namespace sleeps between these times.
fn night(dusk: i64, dawn: i64) -> Value {
    json!({ "name": "night", "namespaces": ["default"], "schedule": window(dusk, dawn), "strategy": { "sleep": {} } })
}

fn is_paused(plane: &ControlPlane, name: &str) -> bool {
    plane.get(&format!("scaledobject {name}"))["metadata"]["annotations"]["autoscaling.keda.sh/paused-replicas"]
        == "0"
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
fn a_stateful_sets_volumes_survive_sleep_and_a_ceiling() {
    let dusk = in_seconds(50);
    let dawn = dusk + 30;
    let ceiling = yaml(
        "{name: quiet, targetRefs: {kind: ScaledObject}, selector: {}, strategy: {sleep: null, ceiling: {replicas: 1}}}",
    );
    let (_keda, release) = start_with_rules(json!([night(dusk, dawn), patched(night(dusk, dawn), ceiling)]));
    let plane = &release.plane;
    for (name, when_scaled) in [("losing", "Delete"), ("keeping", "Retain")] {
        let claim = yaml(
            "{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
        );
        let spec = json!({ "replicas": 2, "podManagementPolicy": "Parallel", "volumeClaimTemplates": [claim], "persistentVolumeClaimRetentionPolicy": { "whenScaled": when_scaled } });
        let [_, scaled_object] = idle_worker(
            name,
            "{minReplicaCount: 2, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet}}",
        );
        plane.apply(&[
            patched(workload("StatefulSet", "default", name), json!({ "spec": spec })),
            scaled_object,
        ]);
    }
    let claims = || {
        let living =
            plane.list("pvc").into_iter().filter(|claim| claim["metadata"]["deletionTimestamp"].is_null());
        living.map(|claim| claim["metadata"]["uid"].clone()).collect::<Vec<_>>()
    };
    eventually("there are four claims", || claims().len() == 4);
    let before = claims();

    plane.reaches("statefulset keeping", "/status/replicas", 0);
    sleep_until(dawn - 5);
    assert!(is_paused(plane, "keeping") && !is_paused(plane, "losing"));
    assert_eq!(plane.get("statefulset losing")["status"]["replicas"], 2);
    assert_mentions(
        &plane.kubectl("annotate scaledobject losing a=b", "").err,
        &["not lowered", "whenScaled"],
    );

    plane.reaches("statefulset keeping", "/status/replicas", 2);
    assert_eq!(claims(), before);
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn whatever_keeps_a_workload_up_keeps_its_scaled_object_unpaused() {
    let (_keda, release) = start_with_rules(json!([night(in_seconds(35), in_seconds(3600))]));
    let plane = &release.plane;
    plane.apply(&idle_worker("worker", "{minReplicaCount: 2}"));
    runs(plane, "worker", 2);
    let steps = [
        ("annotate deployment worker wherewhen.policy/suspend-until=2999-01-01T00:00:00Z", 2),
        ("annotate deployment worker wherewhen.policy/suspend-until-", 0),
        ("scale deployment worker --replicas=3", 3),
    ];
    eventually("it is paused", || is_paused(plane, "worker"));
    runs(plane, "worker", 0);
    for (change, replicas) in steps {
        sleep_until(in_seconds(10));
        let changed_at = now();
        plane.kubectl(change, "").ok();
        eventually("the ScaledObject follows", || is_paused(plane, "worker") == (replicas == 0));
        println!("{change}: {:.1} s", now() - changed_at);
        sleep_until(in_seconds(10));
        runs(plane, "worker", replicas);
    }
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn one_that_its_owner_has_paused_has_its_count_in_the_morning() {
    let dusk = in_seconds(45);
    let (_keda, release) = start_with_rules(json!([night(dusk, dusk + 20)]));
    let plane = &release.plane;
    let names = ["paused", "paused-scale-out"];
    for name in names {
        plane.apply(&idle_worker(name, "{minReplicaCount: 2}"));
        runs(plane, name, 2);
        plane.kubectl(&format!("annotate scaledobject {name} autoscaling.keda.sh/{name}=true"), "").ok();
    }
    sleep_until(dusk + 15);
    for name in names {
        assert!(!is_paused(plane, name), "{name}");
        assert_eq!(annotation(&plane.get(&format!("scaledobject {name}")), "scaling-rules"), Some("night"));
    }
    sleep_until(dusk + 25);
    names.into_iter().for_each(|name| runs(plane, name, 2));
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn a_minimum_of_zero_stops_at_one_where_kedas_webhook_would_refuse_it() {
    let dusk = in_seconds(40);
    let ceiling = yaml(
        "{targetRefs: {kind: ScaledObject}, selector: {}, strategy: {sleep: null, ceiling: {minReplicas: 0}}}",
    );
    let (_keda, release) = start_with_rules(json!([patched(night(dusk, dusk + 15), ceiling)]));
    let plane = &release.plane;
    let by_memory =
        "{minReplicaCount: 3, triggers: [{type: memory, metricType: Utilization, metadata: {value: '70'}}]}";
    let [deployment, scaled_object] = idle_worker("worker", by_memory);
    plane.apply(&[deployment]);
    eventually("KEDA takes it", || plane.kubectl("apply -f -", &scaled_object).status == Some(0));
    let at_zero = patched(scaled_object, yaml("spec: {minReplicaCount: 0}"));
    assert_mentions(&plane.kubectl("apply -f -", at_zero).failed(), &["scaledobject.keda.sh"]);

    plane.reaches("scaledobject worker", "/spec/minReplicaCount", 1);
    plane.kubectl("label scaledobject worker a=b", "").ok();
    plane.reaches("scaledobject worker", "/spec/minReplicaCount", 3);
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn the_recipe_wakes_a_workload_whose_trigger_fails() {
    let (_keda, mut release) = start();
    let dusk = in_seconds(25);
    let mut policy = Recipe::named("keda-nights").read("policy.yaml").remove(0);
    policy["spec"]["settings"]["rules"][0]["schedule"] = window(dusk, dusk + 25);
    release.add_policies(vec![policy]);
    let plane = &release.plane;
    let nobody_listens = format!("http://127.0.0.1:{}/", free_port());
    let trigger = json!({ "type": "metrics-api", "metadata": { "url": nobody_listens, "targetValue": "1", "valueLocation": "a" } });
    let [deployment, scaled_object] =
        idle_worker("worker", "{}").map(|object| patched(object, yaml("metadata: {namespace: staging}")));
    plane.apply(&[
        namespace("staging"),
        patched(deployment, yaml("spec: {replicas: 2}")),
        patched(scaled_object, json!({ "spec": { "triggers": [trigger] } })),
    ]);
    runs(plane, "worker -n staging", 2);
    eventually("it is paused", || is_paused(plane, "worker -n staging"));
    runs(plane, "worker -n staging", 0);

    sleep_until(dusk + 40);
    assert!(!is_paused(plane, "worker -n staging"));
    runs(plane, "worker -n staging", 2);
}

#[test]
#[ignore = "needs KEDA: make interop"]
fn the_cli_says_when_a_rule_does_not_have_its_effect() {
    let always = night(in_seconds(-60), in_seconds(3600));
    let sleep = patched(always.clone(), yaml("{targetRefs: {kind: Deployment}, selector: {}}"));
    let floor =
        patched(autoscaler_floor(always["schedule"].clone()), yaml("{name: peak, targetRefs: {name: web}}"));
    let (_keda, release) = start_with(json!({ "settings": { "rules": [sleep, floor] } }));
    let plane = &release.plane;
    plane.apply(&idle_worker("worker", "{minReplicaCount: 2}"));
    plane.apply(&[workload("Deployment", "default", "web"), autoscaler("default", "web")]);
    runs(plane, "worker", 2);
    plane.reaches("hpa web", "/status/conditions/1/reason", "ScalingDisabled");

    let keda_undoes =
        "KEDA scales it up again, since ScaledObject default/worker is not paused; add scaledobjects";
    let floor_is_idle = "the floor has no effect while Deployment default/web sleeps";
    let table: [(&str, &[&str]); 4] = [
        ("status", &["ineffective", keda_undoes, floor_is_idle]),
        ("forecast --days 1", &[keda_undoes, floor_is_idle]),
        ("explain deploy/worker", &[keda_undoes]),
        ("explain hpa/web", &[floor_is_idle]),
    ];
    for (arguments, fragments) in table {
        assert_mentions(&plane.wherewhen("admin.kubeconfig", arguments).ok(), fragments);
    }
}
