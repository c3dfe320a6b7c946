//! Many Deployments that wake together by their Namespaces' hours, on a real control plane. `make bench-crowd` runs it;
//! `OBJECTS` and `NAMESPACES` set its size.

use std::time::Duration;

use serde_json::{Value, json};
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::text::keys;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{Client, ControlPlane, Release};
use wherewhen_tests::{root, yaml};

const HOUR: i64 = 3600;
/// The policy server keeps a Namespace for five seconds.
const NAMESPACE_CACHE: Duration = Duration::from_secs(6);

struct Crowd {
    client: Client,
    namespaces: Vec<Value>,
    deployments: Vec<Value>,
}

impl Crowd {
    /// Asleep.
    fn create(client: Client) -> Self {
        let size = |variable, default| std::env::var(variable).map_or(default, |size| size.parse().unwrap());
        let namespaces: Vec<_> =
            (0..size("NAMESPACES", 1_000)).map(|number| namespace(&format!("team-{number}"))).collect();
        let deployment = |number: usize| {
            let home = name_of(&namespaces[number % namespaces.len()]);
            let replicas = json!({ "spec": { "replicas": owners_replicas(number) } });
            patched(workload("Deployment", home, &format!("web-{number}")), replicas)
        };
        let deployments = (0..size("OBJECTS", 30_000)).map(deployment).collect();
        let crowd = Self { client, namespaces, deployments };
        crowd.client.create_all(&crowd.namespaces);
        crowd.set_awake_from(in_seconds(4 * HOUR));
        crowd.client.create_all(&crowd.deployments);
        crowd
    }

    /// For two hours of each day.
    fn set_awake_from(&self, start: i64) {
        let clock = |instant: i64| format!("{:02}:{:02}", instant % DAY / HOUR, instant % HOUR / 60);
        let hours = format!("Mon-Sun {}-{} UTC", clock(start), clock(start + 2 * HOUR));
        let patch = json!({ "metadata": { "annotations": { keys::AWAKE: hours } } });
        for namespace in &self.namespaces {
            self.client.send("PATCH", &format!("/api/v1/namespaces/{}", name_of(namespace)), &patch).unwrap();
        }
        std::thread::sleep(NAMESPACE_CACHE);
    }

    /// The seconds that an empty patch to each takes.
    fn bare_loop(&self) -> f64 {
        let begun = now();
        self.client.touch_all(&self.deployments);
        now() - begun
    }

    fn assert_replicas(&self, expected: impl Fn(usize) -> usize) {
        let mut seen = 0;
        for namespace in &self.namespaces {
            let path = format!("/apis/apps/v1/namespaces/{}/deployments", name_of(namespace));
            for deployment in self.client.items(&path).unwrap() {
                let number = name_of(&deployment).strip_prefix("web-").unwrap().parse().unwrap();
                assert_eq!(deployment["spec"]["replicas"], expected(number), "{deployment}");
                seen += 1;
            }
        }
        assert_eq!(seen, self.deployments.len());
    }
}

fn owners_replicas(number: usize) -> usize {
    1 + number % 7
}

fn main() {
    let mut release = Release::install(ControlPlane::start(), &yaml("teamHours: true"));
    release.waker_program = root().join("dist/wherewhen-waker");
    let server = release.serve_directly();
    let crowd = Crowd::create(release.plane.client());
    let objects = crowd.deployments.len() as f64;

    crowd.set_awake_from(in_seconds(-60));
    let by_hand = crowd.bare_loop();
    crowd.assert_replicas(owners_replicas);
    println!("a bare loop wakes {objects} objects in {} namespaces: {by_hand:.1} s", crowd.namespaces.len());

    // Time to put them back to sleep, and for the sweeps with which the waker starts.
    let morning = (in_seconds((2.4 * by_hand) as i64 + 60) / 60 + 1) * 60;
    crowd.set_awake_from(morning);
    crowd.bare_loop();
    crowd.assert_replicas(|_| 0);
    release.start_waker();
    sleep_until(morning - 3);
    let swept = release.waker_metric("swept_objects_total");
    sleep_until(morning - 1);
    assert_eq!(release.waker_metric("swept_objects_total"), swept, "the first sweep took too long");

    while release.waker_metric("wakes_total") < objects {
        assert!(now() < morning as f64 + 4.0 * by_hand + 30.0, "the waker never finished");
        std::thread::sleep(Duration::from_millis(250));
    }
    let by_waker = now() - morning as f64;
    crowd.assert_replicas(owners_replicas);
    println!(
        "the waker: {by_waker:.1} s, {:.2} of the bare loop, and every count is right",
        by_waker / by_hand
    );
    println!("the waker's peak: {:.0} MB", release.waker.as_ref().unwrap().peak_megabytes());
    if let Some(server) = server {
        println!("the policy server's peak: {:.0} MB", server.peak_megabytes());
    }
}
