use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::lifecycle::{CHART, Cluster};
use wherewhen_tests::process::{Finished, command, eventually, run};
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::with_waker;

fn values() -> Value {
    yaml(
        "policies:
          scheduled-scaler:
            enabled: true
            settings:
              maximum: {replicas: 50}
              allowLowering: true
              namespaceOverrides: true
              rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}",
    )
}

/// Everything in the namespace sleeps until then.
fn night(namespace: &str, dawn: i64) -> Value {
    let schedule = patched(window(dawn, dawn + 86_400), json!({ "outside": true }));
    rule("ScheduledScaling", namespace, "night", json!({ "schedule": schedule, "strategy": { "sleep": {} } }))
}

fn deployment(namespace: &str, name: &str, replicas: u32) -> Value {
    patched(workload("Deployment", namespace, name), json!({ "spec": { "replicas": replicas } }))
}

/// Waits until the namespace's Deployments ask for these replicas, and have as many pods.
#[track_caller]
fn has_pods(plane: &ControlPlane, namespace: &str, wanted: Value) {
    eventually(&format!("{namespace} has {wanted}"), || {
        let all = plane.list(&format!("deployments -n {namespace}"));
        let settled = all
            .iter()
            .filter(|one| one["status"]["replicas"].as_u64().unwrap_or(0) == one["spec"]["replicas"]);
        settled.map(|one| (name_of(one), one["spec"]["replicas"].clone())).collect::<Value>() == wanted
    });
}

fn helm_upgrade(plane: &ControlPlane, replicas: u32) {
    try_helm_upgrade(plane, replicas, &[]).ok();
}

fn try_helm_upgrade(plane: &ControlPlane, replicas: u32, flags: &[&str]) -> Finished {
    let chart = plane.file("app");
    std::fs::create_dir_all(chart.join("templates")).unwrap();
    std::fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}").unwrap();
    std::fs::write(chart.join("templates/app.yaml"), deployment("dev", "helm", replicas).to_string())
        .unwrap();
    let mut helm = command("helm");
    helm.env("KUBECONFIG", plane.file("admin.kubeconfig")).env("KUBECACHEDIR", plane.file("cache"));
    run(helm.args(["upgrade", "--install", "--namespace=dev", "app"]).arg(chart).args(flags), "")
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn whatever_happens_at_night_everything_wakes() {
    let release = with_waker(ControlPlane::start().with_controllers(), &values());
    let plane = &release.plane;
    let server_side =
        |replicas| plane.kubectl("apply --server-side -f -", deployment("dev", "server-side", replicas)).ok();
    let names = ["applied", "autoscaled", "replaced", "restored", "scaled", "undone"];
    plane.apply(&[namespace("dev"), autoscaler("dev", "autoscaled")]);
    plane.apply(&names.map(|name| deployment("dev", name, 3)));
    let job = json!({ "spec": { "template": { "spec": patched(pod_spec(), json!({ "restartPolicy": "Never" })) } } });
    plane.apply(&[object(
        "batch/v1",
        "CronJob",
        "dev",
        "report",
        json!({ "schedule": "@hourly", "jobTemplate": job }),
    )]);
    plane.apply(&[patched(
        workload("StatefulSet", "dev", "db"),
        json!({ "spec": { "replicas": 2, "podManagementPolicy": "Parallel" } }),
    )]);
    server_side(3);
    helm_upgrade(plane, 3);

    plane.apply(&[night("dev", in_seconds(3600))]);
    let mut asleep: Value = names.into_iter().chain(["helm", "server-side"]).map(|name| (name, 0)).collect();
    has_pods(plane, "dev", asleep.clone());
    plane.reaches("cronjob report -n dev", "/spec/suspend", true);
    plane.reaches("statefulset db -n dev", "/status/replicas", 0);
    plane.reaches("hpa autoscaled -n dev", "/status/conditions/1/reason", "ScalingDisabled");

    plane.apply(&[deployment("dev", "applied", 4), deployment("dev", "new", 1)]);
    plane.kubectl("replace -f -", deployment("dev", "replaced", 5)).ok();
    server_side(2);
    helm_upgrade(plane, 4);
    plane.kubectl("patch deployment undone -n dev -p {\"spec\":{\"replicas\":2,\"template\":{\"metadata\":{\"labels\":{\"v\":\"2\"}}}}}", "").ok();
    plane.reaches(
        "deployment undone -n dev",
        "/metadata/annotations/deployment.kubernetes.io~1revision",
        "2",
    );
    plane.kubectl("rollout undo deployment undone -n dev", "").ok();
    let backup = patched(
        plane.get("deployment restored -n dev"),
        json!({ "metadata": { "uid": null, "resourceVersion": null } }),
    );
    plane.kubectl("delete deployment restored -n dev", "").ok();
    plane.kubectl("create -f -", backup).ok();
    plane.kubectl("scale deployment scaled -n dev --replicas 1", "").ok();
    eventually("the waker has seen it", || {
        annotation(&plane.get("deployment scaled -n dev"), "scaling-baseline").unwrap().contains("wokenAt")
    });
    (asleep["new"], asleep["scaled"]) = (0.into(), 1.into());
    has_pods(plane, "dev", asleep);

    plane.apply(&[night("dev", in_seconds(15))]);
    let awake = "{applied: 4, autoscaled: 3, helm: 4, new: 1, replaced: 5, restored: 3, scaled: 3, server-side: 2, undone: 2}";
    has_pods(plane, "dev", yaml(awake));
    plane.reaches("cronjob report -n dev", "/spec/suspend", false);
    plane.reaches("statefulset db -n dev", "/status/replicas", 2);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn an_outage_at_dawn_a_suspended_namespace_and_a_deleted_rule_all_end_awake() {
    let mut values = values();
    let by_label = patched(
        night("", in_seconds(3600))["spec"].take(),
        yaml("{name: labelled, namespaceSelector: {matchLabels: {env: dev}}}"),
    );
    values["policies"]["scheduled-scaler"]["settings"]["rules"] = json!([by_label]);
    let mut release = with_waker(ControlPlane::start().with_controllers(), &values);
    release.plane.apply(&[
        namespace("dev"),
        deployment("dev", "web", 2),
        namespace("lab"),
        deployment("lab", "web", 2),
    ]);
    let (asleep, awake) = (json!({ "web": 0 }), json!({ "web": 2 }));

    for is_waker_down in [true, false] {
        let dawn = in_seconds(15);
        release.plane.apply(&[night("dev", dawn)]);
        has_pods(&release.plane, "dev", asleep.clone());
        if is_waker_down {
            release.waker = None
        } else {
            release.stop_server()
        }
        sleep_until(dawn + 2);
        has_pods(&release.plane, "dev", asleep.clone());
        if is_waker_down {
            release.start_waker()
        } else {
            release.start_server()
        }
        has_pods(&release.plane, "dev", awake.clone());
    }

    // No rule object ever swept this namespace, and the sweeps at start are over.
    let plane = &release.plane;
    let steps = [
        ("label namespace lab env=dev", &asleep),
        ("annotate namespace lab wherewhen.policy/suspend-until=2999-01-01T00:00:00Z", &awake),
        ("annotate namespace lab wherewhen.policy/suspend-until-", &asleep),
    ];
    for (change, wanted) in steps {
        let changed_at = now();
        plane.kubectl(change, "").ok();
        has_pods(plane, "lab", wanted.clone());
        println!("{change}: {:.1} s", now() - changed_at);
    }

    plane.apply(&[night("dev", in_seconds(3600))]);
    has_pods(plane, "dev", asleep);
    plane.kubectl("delete scheduledscaling night -n dev", "").ok();
    has_pods(plane, "dev", awake);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn an_uninstall_at_night_wakes_everything_and_so_does_forgetting_a_kind() {
    let cluster = Cluster::with_stand_in();
    let plane = &cluster.plane;
    plane.apply(&[schemaless_crd("example.com/v1", "Database")]);
    let own_kind = "{plurals: {Database: databases}, policies: {scheduled-scaler: {settings: {kinds: [{apiVersion: example.com/v1, kind: Database, replicas: spec.instances}]}}}}";
    cluster.deploy(CHART, &patched(values(), yaml(own_kind))).ok();
    let database = object("example.com/v1", "Database", "dev", "db", json!({ "instances": 3 }));
    plane.apply(&[namespace("dev"), deployment("dev", "web", 2), database, night("dev", in_seconds(3600))]);
    has_pods(plane, "dev", json!({ "web": 0 }));
    plane.reaches("database db -n dev", "/spec/instances", 0);

    cluster.deploy(CHART, &values()).ok();
    assert_eq!(plane.get("database db -n dev")["spec"]["instances"], 3);
    has_pods(plane, "dev", json!({ "web": 0 }));
    cluster.uninstall().ok();
    has_pods(plane, "dev", json!({ "web": 2 }));
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn one_forced_upgrade_clears_the_conflict_that_kubectl_scale_leaves_for_helm() {
    let release = with_waker(ControlPlane::start(), &values());
    let plane = &release.plane;
    let has_replicas = |count: u32| plane.reaches("deployment helm -n dev", "/spec/replicas", count);
    let fall_asleep = || {
        plane.apply(&[night("dev", in_seconds(3600))]);
        has_replicas(0);
    };
    let wake = || {
        plane.kubectl("delete scheduledscalings --all -n dev", "").ok();
        eventually("the night is over", || {
            !plane.get("deployment helm -n dev").to_string().contains("scaling-rules")
        });
    };
    plane.apply(&[namespace("dev")]);
    helm_upgrade(plane, 3);
    fall_asleep();
    plane.kubectl("scale deployment helm -n dev --replicas 3", "").ok();
    wake();

    fall_asleep();
    assert_mentions(&try_helm_upgrade(plane, 3, &[]).failed(), &["conflict", ".spec.replicas"]);
    try_helm_upgrade(plane, 3, &["--force-conflicts"]).ok();
    helm_upgrade(plane, 4);
    has_replicas(0);
    wake();
    has_replicas(4);
}
