//! How many requests the waker and the CLI make, as the API server counts them.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{assert_mentions, yaml};

use crate::support::{time_values, with_waker};

const REQUESTS: &str = "apiserver_request_total";

fn always() -> Value {
    autoscaler_floor(window(in_seconds(-60), in_seconds(3600)))
}

fn floored(plane: &ControlPlane) -> usize {
    plane.list("hpa -A").iter().filter(|object| object["spec"]["minReplicas"] == 20).count()
}

fn autoscalers(namespace: &str, count: usize) -> Vec<Value> {
    (0..count).map(|number| autoscaler(namespace, &format!("n{number}"))).collect()
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn after_a_restart_of_the_api_server_only_held_and_changed_objects_get_a_dry_run() {
    const HELD: usize = 5;
    let idle: usize = std::env::var("OBJECTS").map_or(400, |count| count.parse().unwrap());
    let plane = ControlPlane::start();
    plane.apply(&[namespace("idle"), namespace("shop")]);
    plane.client().create_all(&[autoscalers("idle", idle), autoscalers("shop", HELD)].concat());
    let mut release = with_waker(plane, &time_values());
    release.plane.apply(&[rule("ScheduledScaling", "shop", "peak", always())]);
    eventually("the floors are set", || floored(&release.plane) == HELD);
    // The sweeps that follow the start would be counted.
    eventually("the first sweep and its repeat are over", || {
        let swept = release.waker_metric("swept_objects_total");
        sleep_until(in_seconds(13));
        swept >= idle as f64 && release.waker_metric("swept_objects_total") == swept
    });

    release.plane.restart_api_server();
    let plane = &release.plane;
    let autoscalers = r#"resource="horizontalpodautoscalers""#;
    plane.apply(&[rule("ScheduledScaling", "default", "peak", always()), autoscaler("default", "web")]);
    eventually("the waker has listed again", || {
        plane.counted(REQUESTS, &[autoscalers, r#"verb="LIST""#]) > 1
    });
    plane.kubectl("delete scheduledscaling peak -n shop", "").ok();
    plane.reaches("hpa n0 -n shop", "/spec/minReplicas", 2);
    sleep_until(in_seconds(8));
    let dry_runs = plane.counted(REQUESTS, &[r#"dry_run="All""#]);
    println!("{dry_runs} dry runs, with {idle} idle objects and {HELD} held ones");
    assert!((1..=HELD + 100).contains(&dry_runs));
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn one_sweep_reaches_more_objects_than_its_memory_holds() {
    const OBJECTS: usize = 1_000;
    let plane = ControlPlane::start();
    let labels: Value = (0..7).map(|number| (format!("label-{number}"), "x".repeat(60))).collect();
    let label = |object| patched(object, json!({ "metadata": { "labels": labels } }));
    plane.client().create_all(&autoscalers("default", OBJECTS).into_iter().map(label).collect::<Vec<_>>());
    let scaler = json!({ "enabled": true, "settings": { "rules": [patched(always(), yaml("name: peak"))] } });
    let values = json!({ "waker": { "objectMemory": 1 }, "policies": { "scheduled-scaler": scaler } });
    let release = Release::install(plane, &values);
    release.sweep_once().ok();
    assert_eq!(floored(&release.plane), OBJECTS);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_cli_reads_all_namespaces_at_once_as_another_user_and_with_the_clusters_policies() {
    let mut values = time_values();
    values["policies"]["scheduled-scaler"]["settings"]["rules"] =
        json!([patched(always(), yaml("name: peak"))]);
    let plane = ControlPlane::start();
    plane.apply(&[autoscaler("default", "web")]);
    let rendered = plane.file("rendered.yaml");
    std::fs::write(&rendered, wherewhen_tests::chart::template(&values).ok()).unwrap();
    let before_install =
        plane.wherewhen("admin.kubeconfig", &format!("forecast -A -p {}", rendered.display()));
    assert_mentions(&before_install.ok(), &["minReplicas 2 -> 20"]);

    let release = Release::install(plane, &values);
    let plane = &release.plane;
    let names: Vec<_> = (0..40).map(|number| format!("team-{number}")).collect();
    plane.client().create_all(&names.iter().map(|name| namespace(name)).collect::<Vec<_>>());
    plane.client().create_all(&names.iter().map(|name| autoscaler(name, "web")).collect::<Vec<_>>());
    let admin = |arguments: &str| plane.wherewhen("admin.kubeconfig", arguments);

    // The stand-in for Kubewarden reads its own kinds all the time, so those are left out.
    let reads = || {
        let of = |group: &str| {
            ["GET", "LIST"].map(|verb| plane.counted(REQUESTS, &[group, &format!(r#"verb="{verb}""#)]))
        };
        [r#"resource="namespaces""#, r#"group="autoscaling""#, r#"group="wherewhen.policy""#]
            .into_iter()
            .flat_map(of)
            .sum::<usize>()
    };
    for command in ["status -A", "forecast -A"] {
        let before = reads();
        assert_mentions(&admin(command).ok(), &["team-0"]);
        let made = reads() - before;
        println!("{command} made {made} requests");
        assert!((1..=20).contains(&made));
    }

    assert_mentions(&admin("status -n team-1 --as nobody").failed(), &["nobody", "forbidden"]);
    assert_mentions(&admin("status -n team-1 --as anybody --as-group system:masters").ok(), &["held"]);
    assert_mentions(&admin("status -n team-x --check").failed(), &["team-x"]);
    assert_mentions(&admin("check").ok(), &["no faults in"]);
    assert_mentions(&admin("timeline").ok(), &["peak"]);
    let manifest = plane.file("new.json");
    std::fs::write(&manifest, autoscaler("team-1", "new").to_string()).unwrap();
    assert_mentions(&admin(&format!("preview -f {}", manifest.display())).ok(), &["+   minReplicas: 20"]);
}
