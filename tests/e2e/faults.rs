use serde_json::{Value, json};
use wherewhen_tests::annotation;
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::eventually;

use crate::support::{time_values, with_waker};

const COUNT: usize = 40;

fn at_minimum(plane: &ControlPlane, replicas: u32) -> usize {
    plane.list("hpa").iter().filter(|hpa| hpa["spec"]["minReplicas"] == replicas).count()
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn each_fault_ends_in_the_right_state() {
    let mut release =
        with_waker(ControlPlane::start(), &patched(time_values(), json!({ "waker": { "rate": 5 } })));
    release
        .plane
        .apply(&(0..COUNT).map(|number| autoscaler("default", &format!("web-{number}"))).collect::<Vec<_>>());
    let set_window = |plane: &ControlPlane, start, end| {
        let schedule = window(start, end);
        plane.apply(&[rule("ScheduledScaling", "default", "peak", autoscaler_floor(schedule.clone()))]);
        let edge = if start > in_seconds(0) { &schedule["startAt"] } else { &schedule["finishAt"] };
        eventually("every object knows its due time", || {
            plane.list("hpa").iter().filter(|hpa| annotation(hpa, "scaling-due") == edge.as_str()).count()
                == COUNT
        });
    };
    let is_restored = |hpa: &Value| {
        (&hpa["spec"]["minReplicas"], &hpa["spec"]["maxReplicas"], annotation(hpa, "scaling-baseline"))
            == (&json!(2), &json!(5), None)
    };
    let all_restored =
        |plane: &ControlPlane| plane.list("hpa").iter().filter(|hpa| is_restored(hpa)).count() == COUNT;

    // The waker is killed in mid-sweep.
    release.plane.apply(&[rule(
        "ScheduledScaling",
        "default",
        "peak",
        autoscaler_floor(window(in_seconds(-60), in_seconds(3600))),
    )]);
    eventually("the sweep has begun", || at_minimum(&release.plane, 20) > 0);
    release.waker = None;
    assert!(at_minimum(&release.plane, 20) < COUNT, "the sweep was to be cut short");
    release.start_waker();
    eventually("the new waker finishes it", || at_minimum(&release.plane, 20) == COUNT);

    // The policy server is away when the window closes, so the webhook fails open.
    let end = in_seconds(30);
    set_window(&release.plane, in_seconds(-60), end);
    release.stop_server();
    sleep_until(end);
    eventually("wakes are seen not to count", || {
        release.waker_metric("failures_total") > 0.0
            && release.waker_metric("overdue_objects") >= COUNT as f64
    });
    assert_eq!(at_minimum(&release.plane, 20), COUNT);
    release.start_server();
    eventually("all are restored", || all_restored(&release.plane));

    // The API server is away when the next window opens.
    let start = in_seconds(30);
    set_window(&release.plane, start, start + 3600);
    release.plane.stop_api_server();
    sleep_until(start + 2);
    release.plane.restart_api_server();
    eventually("all are floored", || at_minimum(&release.plane, 20) == COUNT);
    release.plane.kubectl("delete scheduledscaling peak", "").ok();
    eventually("the watches are back, and all are restored", || all_restored(&release.plane));
}
