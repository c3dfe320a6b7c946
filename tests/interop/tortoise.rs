//! Tortoise's controller and its HPA webhook. No metrics stack runs, so the test writes what that would have:
//! the statuses of the VPA and the HPA, and the outcome of Tortoise's week of gathering data.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, yaml};

use crate::support::{controller, requests, with_crds};

const HPA: &str = "hpa tortoise-hpa-web";

fn register_webhook(plane: &ControlPlane, name: &str) {
    let ca = BASE64_STANDARD.encode(std::fs::read(plane.file("ca.crt")).unwrap());
    plane.apply(&[json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": { "name": name },
        "webhooks": [{
            "name": "mhorizontalpodautoscaler.kb.io",
            "clientConfig": { "url": "https://127.0.0.1:9443/mutate-autoscaling-v2-horizontalpodautoscaler", "caBundle": ca },
            "rules": [{ "apiGroups": ["autoscaling"], "apiVersions": ["v2"], "resources": ["horizontalpodautoscalers"], "operations": ["CREATE", "UPDATE"] }],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }],
    })]);
}

fn set_status(plane: &ControlPlane, object: &str, status: &str) {
    eventually(&format!("{object} exists"), || !plane.get(object).is_null());
    plane.set_status(object, "", yaml(status));
}

fn bring_to_work(plane: &ControlPlane) {
    let resources = yaml(
        "spec: {replicas: 4, template: {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}}",
    );
    let spec = yaml(
        "{updateMode: Auto, targetRefs: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}",
    );
    plane.apply(&[patched(workload("Deployment", "default", "web"), resources)]);
    plane.apply(&[object("autoscaling.mercari.com/v1beta3", "Tortoise", "default", "web", spec)]);
    set_status(
        plane,
        "vpa tortoise-monitor-web",
        "{conditions: [{type: RecommendationProvided, status: 'True'}],
          recommendation: {containerRecommendations: [{containerName: app, target: &use {cpu: '1', memory: 1Gi}, upperBound: *use}]}}",
    );
    set_status(
        plane,
        HPA,
        "{desiredReplicas: 4, conditions: [{type: AbleToScale, status: 'True'}, {type: ScalingActive, status: 'True'}],
          currentMetrics: [{type: ContainerResource, containerResource: {container: app, name: cpu, current: {value: '1'}}}]}",
    );
    eventually("Tortoise has begun", || {
        plane.get("tortoise web")["status"]["tortoisePhase"] != "Initializing"
    });
    eventually("Tortoise is at work", || {
        set_status(
            plane,
            "tortoise web",
            "{tortoisePhase: Working, containerResourcePhases: [{containerName: app, resourcePhases: {cpu: &on {phase: Working}, memory: *on}}],
              recommendations: {horizontal: {minReplicas: [{from: 0, to: 24, timezone: UTC, value: 3}], maxReplicas: [{from: 0, to: 24, timezone: UTC, value: 10}]}}}",
        );
        await_its_writes(plane, 1);
        plane.get("tortoise web")["status"]["tortoisePhase"] == "Working"
            && plane.get(HPA)["spec"]["maxReplicas"].as_u64() < Some(20)
    });
}

fn await_its_writes(plane: &ControlPlane, count: u64) {
    let before = requests(plane, "PUT", "horizontalpodautoscalers");
    eventually("Tortoise has written the HPA", || {
        requests(plane, "PUT", "horizontalpodautoscalers") >= before + count
    });
}

#[test]
#[ignore = "needs Tortoise: make interop"]
fn our_floor_outlasts_its_webhook_if_that_runs_first() {
    let values = yaml(
        "policies:
          scheduled-scaler:
            enabled: true
            resources: [tortoises]
            settings: {maximum: {replicas: 50}, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}",
    );
    let crds = ["tortoises.autoscaling.mercari.com", "verticalpodautoscalers.autoscaling.k8s.io"];
    let mut release = Release::install(with_crds(ControlPlane::start(), &crds), &values);
    release.start_waker();
    let plane = &release.plane;
    plane.offer_webhook_certificate();
    std::fs::write(plane.file("tortoise.yaml"), "TortoiseUpdateInterval: 1s").unwrap();
    let flags = ["--config=tortoise.yaml", "--health-probe-bind-address=0", "--log-level=INFO"];
    let _tortoise =
        controller(plane, "tortoise-controller", |command| command.args(flags).env("TMPDIR", plane.file("")))
            .listening_on(9443);
    bring_to_work(plane);
    let bounds = || ["minReplicas", "maxReplicas"].map(|key| plane.get(HPA)["spec"][key].as_u64().unwrap());
    let own = bounds();
    assert!(own[1] < 20, "{own:?}");

    // Under the name that it is shipped with, its webhook has the last word.
    register_webhook(plane, "tortoise-mutating-webhook-configuration");
    let floor = patched(
        autoscaler_floor(window(in_seconds(0), in_seconds(3600))),
        yaml("{selector: null, targetRefs: {kind: null, tortoiseName: web}}"),
    );
    plane.apply(&[rule("ScheduledScaling", "default", "launch", floor)]);
    eventually("the policy has floored the HPA", || annotation(&plane.get(HPA), "scaling-rules").is_some());
    await_its_writes(plane, 2);
    assert_eq!(bounds(), own);

    register_webhook(plane, "00-tortoise");
    plane.kubectl("delete mutatingwebhookconfiguration tortoise-mutating-webhook-configuration", "").ok();
    plane.reaches(HPA, "/spec/minReplicas", 20);
    let held = plane.get(HPA)["metadata"]["resourceVersion"].take();
    await_its_writes(plane, 10);
    assert_eq!((bounds(), plane.get(HPA)["metadata"]["resourceVersion"].take()), ([20, 20], held));

    plane.kubectl("delete scheduledscaling launch", "").ok();
    plane.reaches(HPA, "/metadata/annotations/wherewhen.policy~1scaling-baseline", Value::Null);
    assert_eq!(bounds(), own);
}
