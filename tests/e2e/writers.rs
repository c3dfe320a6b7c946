//! Other writers than the owner's manifest.

use std::time::Instant;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::{announce, eventually};
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::{time_values, with_waker};

fn floor(kind: &str, floors: &str, end: i64) -> Value {
    let spec = json!({ "schedule": window(in_seconds(-60), end), "selector": {}, "targetRefs": { "kind": kind }, "strategy": { "static": yaml(floors) } });
    rule("ScheduledScaling", "default", &kind.to_lowercase(), spec)
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_broken_floor_is_repaired_and_a_contested_one_is_reported() {
    let mut values = time_values();
    // It is sent pods, so each new one would count as swept.
    values["policies"]["time-window-annotator"]["enabled"] = false.into();
    values["policies"]["scheduled-scaler"]["objectSelector"] =
        yaml("matchExpressions: [{key: app, operator: Exists}]");
    let release = with_waker(ControlPlane::start().with_controllers(), &values);
    let plane = &release.plane;
    plane.apply(&[floor("Deployment", "minimumMinReplicas: 6", in_seconds(3600))]);
    plane.apply(&["scaled", "autoscaled", "unlabelled"].map(|name| workload("Deployment", "default", name)));
    plane.reaches("scheduledscaling deployment", "/status/affectedResources", 3);

    plane.kubectl("label deployment unlabelled app-", "").ok();
    let unlabelled = plane.get("deployment unlabelled");
    assert_eq!((&unlabelled["spec"]["replicas"], annotation(&unlabelled, "scaling-due")), (&json!(1), None));

    // Its maximum of 5 is below the floor.
    plane.apply(&[autoscaler("default", "autoscaled")]);
    eventually("the contest is reported", || release.waker_metric("contested_objects") == 1.0);
    eventually("the Deployment has an Event", || {
        plane.kubectl("describe deployment autoscaled", "").ok().contains("Contested")
    });
    let generation = plane.get("deployment autoscaled")["metadata"]["generation"].take();

    // The sweeps that followed the new rule are over by now, but for one in minutes.
    sleep_until(in_seconds(55));
    plane.kubectl("scale deployment scaled --replicas 2", "").ok();
    let (scaled_at, sweeps) = (Instant::now(), release.waker_metric("swept_objects_total"));
    plane.reaches("deployment scaled", "/spec/replicas", 6);
    announce(&format!("the floor was back {:.2?} after `kubectl scale`", scaled_at.elapsed()));
    assert!(
        release.waker_metric("swept_objects_total") - sweeps < 4.0,
        "it must not have waited for a sweep"
    );
    let autoscaled = plane.get("deployment autoscaled");
    assert_eq!(
        (&autoscaled["metadata"]["generation"], &autoscaled["spec"]["replicas"]),
        (&generation, &json!(5))
    );

    plane.kubectl("delete scheduledscaling deployment", "").ok();
    plane.reaches("deployment scaled", "/spec/replicas", 2);
    eventually("the contest is over", || release.waker_metric("contested_objects") == 0.0);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_rollback_makes_nothing_of_ours_the_owners() {
    let release = with_waker(ControlPlane::start().with_controllers(), &time_values());
    let plane = &release.plane;
    const MEMORY: &str = "/spec/template/spec/containers/0/resources/requests/memory";
    let mark = |key: &str, end| {
        let spec = json!({ "schedule": window(in_seconds(-60), end), "targetResources": ["deployments"], "annotations": { format!("example.com/{key}"): "true" } });
        rule("AnnotationScheduleRule", "default", key, spec)
    };
    let is_observed = |object: &str| {
        let stored = plane.get(object);
        stored["status"]["observedGeneration"] == stored["metadata"]["generation"]
    };
    plane.apply(&["Deployment", "StatefulSet"].map(|kind| workload(kind, "default", "web")));
    for (end, memory) in [(in_seconds(3600), "2Gi"), (in_seconds(-1), "1Gi")] {
        plane.apply(
            &["Deployment", "StatefulSet"]
                .map(|kind| floor(kind, "minAllocatedResources: {memory: 2Gi}", end)),
        );
        for object in ["deployment web", "statefulset web"] {
            plane.reaches(object, MEMORY, memory);
            eventually("the revision is recorded", || is_observed(object));
        }
    }
    for object in ["deployment web", "statefulset web"] {
        assert_mentions(&plane.kubectl(&format!("rollout undo {object}"), "").err, &["--to-revision"]);
        assert_eq!(plane.get(object).pointer(MEMORY).unwrap(), "1Gi");
    }

    // One window follows another, so the ReplicaSet has both keys and only the second record.
    for (key, end, value) in [
        ("night", 3600, json!("true")),
        ("night", -1, Value::Null),
        ("day", 3600, json!("true")),
        ("day", -1, Value::Null),
    ] {
        plane.apply(&[mark(key, in_seconds(end))]);
        plane.reaches("deployment web", &format!("/metadata/annotations/example.com~1{key}"), value);
        eventually("the ReplicaSet has its copy", || is_observed("deployment web"));
    }
    plane.kubectl("set image deployment web app=app:2", "").ok();
    eventually("the new revision is recorded", || is_observed("deployment web"));
    assert_mentions(&plane.kubectl("rollout undo deployment web", "").err, &["example.com/night"]);
    let rolled_back = plane.get("deployment web");
    assert_eq!(rolled_back["spec"]["template"]["spec"]["containers"][0]["image"], "app:1");
    assert!(!rolled_back["metadata"]["annotations"].to_string().contains("example.com/"), "{rolled_back}");
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_waker_sees_through_copies_moved_versions_and_a_webhook_that_fails_open() {
    let plane = ControlPlane::start();
    let mut crd = schemaless_crd("keda.sh/v1alpha1", "ScaledObject");
    plane.apply(std::slice::from_ref(&crd));
    let mut values = time_values();
    values["policies"]["time-window-annotator"]["resources"] = json!(["scaledobjects"]);
    values["policies"]["time-window-annotator"]["settings"]["instance"] = "nights".into();
    let mut release = with_waker(plane, &values);

    let copies = yaml(
        "metadata:
          annotations: {@/annotations-due.nights: '2020-01-01T00:00:00Z', @/annotations-baseline.nights: '{}'}
          ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: worker, uid: u, controller: true}]",
    );
    release.plane.apply(&[patched(autoscaler("default", "keda-hpa"), copies)]);
    release.expect_clean().ok();
    assert_eq!(
        [release.waker_metric("watched_objects"), release.waker_metric("overdue_objects")],
        [1.0, 0.0]
    );

    let mut next = crd["spec"]["versions"][0].clone();
    next["name"] = "v1".into();
    crd["spec"]["versions"] = json!([
        patched(crd["spec"]["versions"][0].take(), json!({ "served": false, "storage": false })),
        next
    ]);
    release.plane.apply(&[crd]);
    eventually("the new version is served", || {
        let worker = object("keda.sh/v1", "ScaledObject", "default", "worker", json!({}));
        release.plane.kubectl("apply -f -", worker).status == Some(0)
    });
    let spec = json!({ "schedule": window(in_seconds(-60), in_seconds(3600)), "targetResources": ["scaledobjects"], "annotations": { "example.com/paused": "true" } });
    release.plane.apply(&[rule("AnnotationScheduleRule", "default", "night", spec)]);
    release.plane.reaches("scaledobject worker", "/metadata/annotations/example.com~1paused", "true");
    eventually("no watch is broken", || release.waker_metric("broken_watches") == 0.0);
    assert_mentions(&release.expect_clean().failed(), &["scaledobjects.keda.sh default/worker"]);

    release.sweep_once().ok();
    release.stop_server();
    assert_mentions(
        &release.sweep_once().failed(),
        &["default/worker: no answer from time-window-annotator.nights"],
    );
}

/// Flux compares a forced server-side dry run of its manifest with the live object.
#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_server_side_dry_run_shows_no_drift_in_a_window() {
    let schedule = window(in_seconds(-60), in_seconds(3600));
    let values = patched(
        time_values(),
        json!({ "policies": { "affinity-merger": { "enabled": true, "settings": {
        "rules": [{ "name": "spot", "schedule": schedule, "running": "rollout" }],
    } } } }),
    );
    let release = with_waker(ControlPlane::start(), &values);
    let plane = &release.plane;
    let apply = |flags: &str, object: &Value| {
        let command = format!(
            "apply --server-side --force-conflicts --field-manager kustomize-controller -o json -f - {flags}"
        );
        serde_json::from_str::<Value>(&plane.kubectl(&command, object).ok()).unwrap()
    };
    let manifests = [
        autoscaler("default", "web"),
        patched(workload("Deployment", "default", "web"), yaml("spec: {replicas: 2}")),
    ];
    for manifest in &manifests {
        apply("", manifest);
    }
    let floors = yaml(
        "{targetRefs: {kind: Deployment}, strategy: {static: {minAllocatedResources: {memory: 1.5Gi}}}}",
    );
    let notes = json!({ "schedule": schedule, "annotations": { "example.com/peak": "true" } });
    plane.apply(&[
        rule("ScheduledScaling", "default", "hpa", autoscaler_floor(schedule.clone())),
        rule("ScheduledScaling", "default", "workload", patched(autoscaler_floor(schedule.clone()), floors)),
        rule("AnnotationScheduleRule", "default", "notes", notes),
    ]);
    plane.reaches("hpa web", "/spec/minReplicas", 20);
    plane.reaches("deployment web", "/spec/replicas", 20);
    plane.reaches("deployment web", "/metadata/annotations/example.com~1peak", "true");

    for (manifest, name) in manifests.iter().zip(["hpa web", "deployment web"]) {
        for _ in 0..2 {
            let (live, would_be) = (plane.get(name), apply("--dry-run=server", manifest));
            for part in ["/spec", "/metadata/annotations", "/metadata/labels"] {
                assert_eq!(would_be.pointer(part), live.pointer(part), "{name}");
            }
            apply("", manifest);
        }
    }
}
