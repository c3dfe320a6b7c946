use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, assert_mentions};

use crate::support::{time_values, with_waker};

const MODE: &str = "/metadata/annotations/example.com~1mode";

#[test]
#[ignore = "needs a control plane: make e2e"]
fn windows_open_and_close_with_nobody_writing() {
    let release = with_waker(ControlPlane::start(), &time_values());
    let plane = &release.plane;
    let pod = patched(
        object("v1", "Pod", "shop", "web", pod_spec()),
        json!({ "metadata": { "annotations": { "example.com/mode": "mine" } } }),
    );
    plane.apply(&[
        namespace("shop"),
        autoscaler("shop", "web"),
        autoscaler("shop", "api"),
        autoscaler("default", "web"),
        pod,
    ]);

    let schedule = window(in_seconds(15), in_seconds(35));
    plane.apply(&[
        rule("ScheduledScaling", "shop", "peak", autoscaler_floor(schedule.clone())),
        rule(
            "AnnotationScheduleRule",
            "shop",
            "peak",
            json!({ "schedule": schedule, "annotations": { "example.com/mode": "peak" } }),
        ),
    ]);
    assert_eq!(plane.get("scheduledscaling peak -n shop")["status"]["phase"], "Pending");
    let greedy = patched(
        autoscaler_floor(schedule),
        json!({ "strategy": { "static": { "minimumMinReplicas": 51 } } }),
    );
    assert_mentions(
        &plane.kubectl("apply -f -", rule("ScheduledScaling", "shop", "greedy", greedy)).failed(),
        &["minimumMinReplicas", "51", "50"],
    );

    plane.reaches("hpa web -n shop", "/spec/minReplicas", 20);
    plane.reaches("pod web -n shop", MODE, "peak");
    plane.reaches("scheduledscaling peak -n shop", "/status/affectedResources", 2);
    plane.reaches("annotationschedulerule peak -n shop", "/status/affectedResources", 1);
    assert_mentions(
        &plane.kubectl("get scheduledscalings -n shop", "").ok(),
        &["PHASE", "SCHEDULE", "NEXT CHANGE", "Active", "(Asia/Tokyo)"],
    );
    assert_eq!(plane.get("hpa web -n default")["spec"]["minReplicas"], 2);

    plane.reaches(
        "hpa web -n shop",
        "/spec",
        patched(
            plane.get("hpa web -n default")["spec"].take(),
            json!({ "minReplicas": 2, "maxReplicas": 5 }),
        ),
    );
    plane.reaches("pod web -n shop", MODE, "mine");
    plane.reaches("scheduledscaling peak -n shop", "/status/phase", "Completed");
    plane.reaches("scheduledscaling peak -n shop", "/status/affectedResources", 0);
    assert_eq!(
        plane.get("hpa web -n shop")["metadata"]["annotations"]
            .as_object()
            .unwrap()
            .keys()
            .filter(|key| key.starts_with("wherewhen"))
            .count(),
        0
    );
    assert_mentions(
        &release.waker.as_ref().unwrap().log(),
        &["horizontalpodautoscalers.autoscaling shop/web", "rules_before=\"peak\" rules_after=\"\""],
    );
    assert!(release.waker_metric("wakes_total") >= 3.0);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn removing_rules_restores_their_objects() {
    let mut values = time_values();
    let mut release = with_waker(ControlPlane::start(), &values);
    let open = window(in_seconds(-60), in_seconds(3600));
    let floor = rule("ScheduledScaling", "default", "peak", autoscaler_floor(open.clone()));
    let mark = rule(
        "AnnotationScheduleRule",
        "default",
        "peak",
        json!({ "schedule": open, "annotations": { "example.com/mode": "peak" } }),
    );
    release.plane.apply(&[autoscaler("default", "web"), workload("Deployment", "default", "web"), mark]);

    for is_waker_down in [false, true] {
        release.plane.apply(std::slice::from_ref(&floor));
        release.plane.reaches("hpa web", "/spec/minReplicas", 20);
        if is_waker_down {
            release.waker = None;
        }
        release.plane.kubectl("delete scheduledscaling peak", "").ok();
        if is_waker_down {
            assert_eq!(release.plane.get("hpa web")["spec"]["minReplicas"], 20);
            release.start_waker();
        }
        release.plane.reaches("hpa web", "/spec/minReplicas", 2);
    }

    release.plane.apply(&[floor]);
    release.plane.reaches("scheduledscaling peak", "/status/affectedResources", 1);
    release.plane.reaches("annotationschedulerule peak", "/status/affectedResources", 1);
    let everything = |plane: &ControlPlane| {
        plane.list("hpa,deployments,scheduledscalings,annotationschedulerules -n default")
    };
    let versions = |objects: Vec<Value>| {
        objects.into_iter().map(|mut object| object["metadata"]["resourceVersion"].take()).collect::<Vec<_>>()
    };
    let before = versions(everything(&release.plane));
    release.start_waker();
    eventually("the sweep at start is over", || release.waker_metric("swept_objects_total") >= 4.0);
    assert_eq!(
        (before.len(), versions(everything(&release.plane))),
        (4, before),
        "a sweep with nothing to do writes nothing"
    );

    assert_mentions(
        &release.expect_clean().failed(),
        &["drain first", "horizontalpodautoscalers.autoscaling default/web", "deployments.apps default/web"],
    );
    values["drain"] = true.into();
    release.upgrade(&values);
    eventually("no baseline or due time is left", || {
        let is_clean = |object: &Value| {
            ["scaling-baseline", "annotations-baseline", "scaling-due", "annotations-due"]
                .iter()
                .all(|key| annotation(object, key).is_none())
        };
        everything(&release.plane).iter().filter(|object| is_clean(object)).count() == 4
    });
    assert_eq!(release.plane.get("hpa web")["spec"]["minReplicas"], 2);
    release.expect_clean().ok();
}
