//! The waker's lateness, throughput and memory, on a real control plane. `make bench-waker` runs it.

use std::time::Duration;

use serde_json::{Map, Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::root;

const LONE_WAKES: i64 = 10;
const HELD: usize = 10_000;

fn main() {
    let together: usize = std::env::var("TOGETHER").map_or(2_500, |count| count.parse().unwrap());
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
    report_memory(&release, "listed and swept");

    let for_nobody = json!({ "scheduled-scaler": { "settings": { "rules": [rule(50)] } } });
    release.upgrade(&patched(values, json!({ "waker": { "sweepEvery": "20s" }, "policies": for_nobody })));
    release.start_waker();
    let settled = swept_at_rest(&release, HELD as f64 - 1.0);
    println!(
        "a periodic sweep, once no rule matches: {} dry runs",
        swept_at_rest(&release, settled) - settled
    );

    release.waker = None;
    release.stop_server();
    let stamps = json!({ "metadata": { "annotations": forged_stamps() } });
    release.plane.apply(&[namespace("forger")]);
    client.create_all(
        &many("forger", HELD).into_iter().map(|object| patched(object, stamps.clone())).collect::<Vec<_>>(),
    );
    release.start_waker();
    std::thread::sleep(Duration::from_secs(20));
    report_memory(&release, "listed, half of them with all the stamps that it keeps");
}

fn report_memory(release: &Release, state: &str) {
    let peak = release.waker.as_ref().unwrap().peak_megabytes();
    println!("{} objects {state}: {peak:.0} MB at the peak", release.waker_metric("watched_objects"));
}

/// The count of swept objects, once it has passed `floor` and then stood still for longer than a sweep waits to be repeated.
fn swept_at_rest(release: &Release, floor: f64) -> f64 {
    let (mut count, mut since) = (0.0, now());
    while count <= floor || now() - since < 12.0 {
        assert!(now() - since < 120.0, "no sweep came");
        std::thread::sleep(Duration::from_millis(200));
        let latest = release.waker_metric("swept_objects_total");
        if latest > count {
            (count, since) = (latest, now());
        }
    }
    count
}

fn forged_stamps() -> Map<String, Value> {
    let long = "x".repeat(70);
    let fields: Map<_, _> =
        (0..6).map(|number| (format!("{number}{long}"), json!({ "was": long, "wrote": long }))).collect();
    let records = (0..4).map(|number| {
        (format!("scaling-baseline.i{number:02}"), json!({ "v": 1, "fields": fields }).to_string())
    });
    let rules = (0..16).flat_map(|number| {
        ["scaling", "annotations", "affinity"]
            .map(|family| (format!("{family}-rules.i{number:02}"), "a-rule,".repeat(7)))
    });
    records.chain(rules).map(|(key, text)| (format!("wherewhen.policy/{key}"), text.into())).collect()
}
