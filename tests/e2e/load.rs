//! What a tenant's objects, or an outage, can cost the others.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{assert_mentions, yaml};

use crate::support::{time_values, with_waker};

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_waker_stays_small_whatever_is_stored() {
    let plane = ControlPlane::start();
    plane.kubectl("apply -f charts/wherewhen/crds", "").ok();
    plane.wait_for_crds();
    let values: Vec<_> = (0..70_000).map(|number| number.to_string()).collect();
    let selector =
        json!({ "selector": { "matchExpressions": [{ "key": "a", "operator": "In", "values": values }] } });
    let huge = |name: &str| {
        rule("ScheduledScaling", "default", name, patched(autoscaler_floor(window(0, 1)), selector.clone()))
    };
    let forged: serde_json::Map<_, _> = (0..2_000)
        .map(|number| (format!("wherewhen.policy/scaling-rules.i{number}"), "r,".repeat(40).into()))
        .collect();
    let stamped =
        |name: &str| patched(autoscaler("default", name), json!({ "metadata": { "annotations": forged } }));
    let names = |count| (0..count).map(|number| format!("n{number}"));
    plane.client().create_all(
        &names(30)
            .map(|name| huge(&name))
            .chain(names(60).map(|name| stamped(&name)))
            .collect::<Vec<Value>>(),
    );

    let mut release = Release::install(plane, &time_values());
    assert_mentions(&release.plane.kubectl("create -f -", huge("new")).failed(), &["limit of 64 KiB"]);
    release.stop_server();
    release.start_waker();
    eventually("it has tried them all", || release.waker_metric("failures_total") >= 90.0);
    let peak = release.waker.as_ref().unwrap().peak_megabytes();
    println!("the waker's peak is {peak:.0} MB");
    assert!(peak < 100.0, "{peak} MB");
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn an_object_that_is_written_in_an_outage_does_not_wait_for_the_periodic_sweep() {
    let floor = patched(
        autoscaler_floor(window(in_seconds(-60), in_seconds(3600))),
        yaml("{name: peak, selector: {matchLabels: {tier: web}}}"),
    );
    let values = json!({ "policies": { "scheduled-scaler": { "enabled": true, "settings": { "rules": [floor] }, "objectSelector": { "matchLabels": { "tier": "web" } }, "namespaceSelector": { "matchLabels": { "scaled": "yes" } } } } });
    let plane = ControlPlane::start();
    plane.kubectl("label namespace default scaled=yes", "").ok();
    let mut release = with_waker(plane, &values);
    let labelled = |name| patched(autoscaler("default", name), yaml("metadata: {labels: {tier: web}}"));
    release.plane.apply(&[autoscaler("default", "relabelled"), labelled("replaced"), labelled("lowered")]);
    // The sweeps that follow the start would hide a fault.
    sleep_until(in_seconds(13));

    release.stop_server();
    release.plane.apply(&[labelled("created"), labelled("relabelled")]);
    release.plane.kubectl("replace -f -", labelled("replaced")).ok();
    release.plane.kubectl(r#"patch hpa lowered -p {"spec":{"minReplicas":2}}"#, "").ok();
    eventually("the quick retries are over", || release.waker_metric("failures_total") >= 24.0);
    release.start_server();
    let back = now();
    for name in ["created", "relabelled", "replaced", "lowered"] {
        release.plane.reaches(&format!("hpa {name}"), "/spec/minReplicas", 20);
    }
    println!("all were right {:.1} s after the policy server's return", now() - back);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn hashed_spreads_a_burst_that_balanced_need_not() {
    let instance = |strategy: &str| {
        let targets: Vec<_> = ["a", "b", "c", "d"]
            .map(|name| json!({ "name": name, "capacity": (strategy == "balanced").then_some(10) }))
            .into();
        json!({
            "resources": ["configmaps"],
            "objectSelector": { "matchLabels": { "by": strategy } },
            "settings": { "strategy": strategy, "targets": targets, "loadFrom": [{ "apiVersion": "v1", "kind": "ConfigMap", "namespace": strategy }] },
        })
    };
    let selector = patched(
        instance("balanced"),
        json!({ "enabled": true, "instances": { "hashed": instance("hashed") } }),
    );
    let plane = ControlPlane::start();
    plane.apply(&[namespace("balanced"), namespace("hashed")]);
    let release = Release::install(plane, &json!({ "policies": { "target-selector": selector } }));
    let client = &release.plane.client();
    let busiest = ["balanced", "hashed"].map(|strategy| {
        let path = &format!("/api/v1/namespaces/{strategy}/configmaps");
        std::thread::scope(|scope| {
            for number in 0..200 {
                let map =
                    json!({ "metadata": { "name": format!("m{number}"), "labels": { "by": strategy } } });
                scope.spawn(move || client.send("POST", path, &map));
            }
        });
        let on = |target| {
            release.plane.list(&format!("configmaps -n {strategy} -l wherewhen.policy/target={target}")).len()
        };
        let counts = ["a", "b", "c", "d"].map(on);
        println!("of 200 at once, {strategy} placed {counts:?}");
        (counts.iter().sum::<usize>(), counts.into_iter().max().unwrap())
    });
    assert!(busiest[0].0 >= 40 && busiest[1].0 == 200 && busiest[1].1 < 70, "{busiest:?}");
}
