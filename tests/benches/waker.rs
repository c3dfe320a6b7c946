//! The waker's lateness, throughput and memory, on a real control plane. `make bench-waker` runs it.

use std::time::Duration;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::root;

const LONE_WAKES: i64 = 10;
const HELD: usize = 10_000;

fn main() {
    let together: usize = std::env::var("TOGETHER").map_or(1_000, |count| count.parse().unwrap());
    // 100 rules: short windows for one lone object, one for a crowd, and the rest for other teams.
    let start = in_seconds(120);
    let (by_hand, by_waker) = (start + 30, start + 100);
    let rule = |number: i64| {
        let (namespace, schedule) = match number {
            0 => ("crowd".to_owned(), window(by_hand, by_waker)),
            _ if number <= LONE_WAKES / 2 => {
                ("default".to_owned(), window(start + 4 * number, start + 4 * number + 2))
            }
            _ => (
                format!("team-{number}"),
                json!({ "type": "cron", "cronExpression": "0 9 * * 1-5", "duration": "8h" }),
            ),
        };
        patched(
            autoscaler_floor(schedule),
            json!({ "name": format!("rule-{number}"), "namespaces": [namespace] }),
        )
    };
    let settings = json!({ "rules": (0..100).map(rule).collect::<Vec<_>>() });
    let values = json!({ "policies": { "scheduled-scaler": { "enabled": true, "settings": settings } } });
    let mut release = Release::install(ControlPlane::start(), &values);
    release.waker_program = root().join("dist/wherewhen-waker");
    let client = release.plane.client();
    let many = |namespace: &str, count| {
        (0..count).map(|number| autoscaler(namespace, &format!("web-{number}"))).collect::<Vec<Value>>()
    };
    let crowd = many("crowd", together);
    release.plane.apply(&[namespace("crowd"), namespace("team-99"), autoscaler("default", "lone")]);
    client.create_all(&crowd);
    release.start_waker();
    assert!(in_seconds(25) < start, "setting up took too long for the schedule");

    sleep_until(start + 26);
    let buckets = (0..14).map(|power| 0.125 * 2_f64.powi(power));
    let mut covering = buckets.filter(|bound| {
        release.waker_metric(&format!("lateness_seconds_bucket{{le=\"{bound:?}\"}}")) == LONE_WAKES as f64
    });
    let mean = release.waker_metric("lateness_seconds_sum") / LONE_WAKES as f64;
    println!(
        "a lone object, {LONE_WAKES} wakes: {mean:.3} s late on average, at most {} s",
        covering.next().unwrap()
    );

    release.waker = None;
    let timed_loop = || {
        let begun = now();
        client.touch_all(&crowd);
        now() - begun
    };
    sleep_until(by_hand);
    let (writing, idle) = (timed_loop(), timed_loop());
    release.start_waker();
    assert!(in_seconds(15) < by_waker, "the loops took too long for the schedule");
    sleep_until(by_waker);
    while release.waker_metric("wakes_total") < together as f64 {
        assert!(now() < by_waker as f64 + 300.0, "the waker never finished");
        std::thread::sleep(Duration::from_millis(50));
    }
    let waking = now() - by_waker as f64;
    println!("{together} objects due together: {waking:.1} s");
    println!("  {:.2} of a bare loop over objects that are due ({writing:.1} s)", waking / writing);
    println!("  {:.2} of a bare loop that changes nothing ({idle:.1} s)", waking / idle);

    release.waker = None;
    client.create_all(&many("team-99", HELD - together - 1));
    release.start_waker();
    for part in 1..=10 {
        eventually("the sweep goes on", || {
            release.waker_metric("swept_objects_total") >= (HELD / 10 * part) as f64
        });
    }
    println!(
        "{} objects listed and swept: {:.0} MB at the peak",
        release.waker_metric("watched_objects"),
        release.waker.as_ref().unwrap().peak_megabytes()
    );
}
