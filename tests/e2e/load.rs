//! What a tenant's objects, or an outage, can cost the others.

use serde_json::{Map, json};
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
    let rule_names =
        |install: usize| (0..20).map(|number| format!("{install}-{number},")).collect::<String>();
    let forged: Map<_, _> = (0..1_300)
        .map(|number| (format!("wherewhen.policy/scaling-rules.i{number}"), rule_names(number).into()))
        .collect();
    let labels: Map<_, _> = (0..40_000).map(|number| (format!("{number:x}"), "".into())).collect();
    // The API server sends each of these characters as six.
    let owner =
        json!({ "apiVersion": "example.com/v1", "kind": "Owner", "uid": "a", "name": "<".repeat(1_400_000) });
    let with = |name: &str, metadata| patched(autoscaler("default", name), json!({ "metadata": metadata }));
    let names = |count| (0..count).map(|number| format!("n{number}"));
    let objects = names(30)
        .map(|name| huge(&name))
        .chain(names(60).map(|name| with(&name, json!({ "annotations": forged }))))
        .chain(names(25).map(|name| with(&format!("labelled-{name}"), json!({ "labels": labels }))))
        .chain(names(10).map(|name| with(&format!("owned-{name}"), json!({ "ownerReferences": [owner] }))));
    // Each costs the API server seconds, so several at once would run into its time limit on a busy machine.
    let client = plane.client();
    for object in objects {
        client.create_all(&[object]);
    }

    let mut release = Release::install(plane, &time_values());
    assert_mentions(&release.plane.kubectl("create -f -", huge("new")).failed(), &["limit of 64 KiB"]);
    release.stop_server();
    release.start_waker();
    eventually("it has tried them all", || release.waker_metric("failures_total") >= 125.0);
    let peak = release.waker.as_ref().unwrap().peak_megabytes();
    println!("the waker's peak is {peak:.0} MB");
    assert!(peak < 100.0, "{peak} MB");
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn objects_that_the_waker_has_no_room_for_are_reached_by_its_periodic_sweep() {
    const FLOOD: usize = 1_000;
    let plane = ControlPlane::start();
    plane.apply(&[namespace("flood"), autoscaler("default", "web")]);
    // Few enough that the objects are ordinary ones, with no details to shed.
    let labels: Map<_, _> = (0..7).map(|number| (format!("label-{number}"), "x".repeat(60).into())).collect();
    let flood = (0..FLOOD).map(|number| {
        patched(autoscaler("flood", &format!("n{number}")), json!({ "metadata": { "labels": labels } }))
    });
    plane.client().create_all(&flood.collect::<Vec<_>>());

    let floor = patched(autoscaler_floor(window(in_seconds(-60), in_seconds(3600))), yaml("name: peak"));
    let scaler = json!({ "enabled": true, "settings": { "rules": [floor] } });
    let values = json!({ "waker": { "objectMemory": 1, "sweepEvery": "15s" }, "policies": { "scheduled-scaler": scaler } });
    let release = with_waker(plane, &values);
    release.plane.reaches("hpa web", "/spec/minReplicas", 20);
    for part in 1..=4 {
        eventually("the flood is floored", || {
            let all = release.plane.list("hpa -n flood");
            all.iter().filter(|object| object["spec"]["minReplicas"] == 20).count() >= FLOOD / 4 * part
        });
    }
    let [watched, left_out] =
        ["watched_objects", "left_out_objects_total"].map(|name| release.waker_metric(name));
    println!("it keeps {watched} objects, and has left out {left_out}");
    assert!(watched < FLOOD as f64 * 0.75 && left_out > FLOOD as f64 * 0.25);
    let log = std::fs::read_to_string(release.plane.file("waker.log")).unwrap();
    let mut warnings = log.lines().filter(|line| line.contains("no room")).peekable();
    assert!(warnings.peek().is_some() && warnings.all(|line| line.contains(r#"namespace="flood""#)), "{log}");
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
            "timeoutSeconds": 30,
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
        let refusals: Vec<_> = std::thread::scope(|scope| {
            let create = |number| {
                let map =
                    json!({ "metadata": { "name": format!("m{number}"), "labels": { "by": strategy } } });
                scope.spawn(move || client.send("POST", path, &map).err())
            };
            let creates: Vec<_> = (0..200).map(create).collect();
            creates.into_iter().filter_map(|create| create.join().unwrap()).collect()
        });
        for refusal in &refusals {
            assert_mentions(refusal, &["denied the request", "full"]);
        }
        let on = |target| {
            release.plane.list(&format!("configmaps -n {strategy} -l wherewhen.policy/target={target}")).len()
        };
        let counts = ["a", "b", "c", "d"].map(on);
        println!("of 200 at once, {strategy} placed {counts:?}");
        assert_eq!(counts.iter().sum::<usize>() + refusals.len(), 200);
        (counts.iter().sum::<usize>(), counts.into_iter().max().unwrap())
    });
    assert!(busiest[0].0 >= 40 && busiest[1].0 == 200 && busiest[1].1 < 70, "{busiest:?}");
}
