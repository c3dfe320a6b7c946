//! Many objects through three nights, while their owners write and the programs are killed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wherewhen_tests::annotation;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{Client, ControlPlane, Release};
use wherewhen_tests::process::{Repeating, command, eventually, run};

const OBJECTS: usize = 500;
/// Only these are deployed and rolled back, so that each has earlier nights in its revisions.
const OFTEN_DEPLOYED: usize = 40;
const NIGHT: i64 = 45;
const DAY: i64 = 25;

fn plural(number: usize) -> &'static str {
    if number % 10 == 9 { "statefulsets" } else { "deployments" }
}

fn manifest(number: usize, replicas: u64) -> Value {
    let kind = if plural(number) == "deployments" { "Deployment" } else { "StatefulSet" };
    patched(workload(kind, "dev", &format!("n{number}")), json!({ "spec": { "replicas": replicas } }))
}

fn all(client: &Client) -> Vec<Value> {
    let list = |plural| client.items(&format!("/apis/apps/v1/namespaces/dev/{plural}")).unwrap_or_default();
    ["deployments", "statefulsets"].map(list).concat()
}

struct Owners {
    client: Client,
    random: fastrand::Rng,
    /// The count that each object's owner last stored.
    counts: Vec<u64>,
    stored_writes: BTreeMap<&'static str, usize>,
}

impl Owners {
    fn write_one(&mut self) {
        let is_busy_one = self.random.bool();
        let number = self.random.usize(..if is_busy_one { OFTEN_DEPLOYED } else { OBJECTS });
        let path = format!("/apis/apps/v1/namespaces/dev/{}/n{number}", plural(number));
        let count = self.random.u64(2..10);
        let edit = json!({ "spec": { "replicas": count } });
        let (verb, is_stored) = match self.random.u8(..if is_busy_one { 8 } else { 5 }) {
            0 => ("edit", self.set(number, "PATCH", &path, &edit)),
            1 => ("apply", self.set(number, "APPLY", &path, &manifest(number, count))),
            2 => ("replace", self.set(number, "PUT", &path, &manifest(number, count))),
            // A scale that has failed may yet be stored, so the owner then says what the count is.
            3 | 4 => ("scale", self.scale(number, &path, count) || !self.set(number, "PATCH", &path, &edit)),
            5 | 6 => {
                let deploy = json!({ "spec": { "template": { "metadata": { "annotations": { "v": count.to_string() } } } } });
                ("deploy", self.client.send("PATCH", &path, &deploy).is_ok())
            }
            _ => {
                let mut kubectl = command("kubectl");
                kubectl.env("KUBECONFIG", self.client.file("admin.kubeconfig"));
                kubectl.env("KUBECACHEDIR", self.client.file("cache"));
                kubectl.args(["rollout", "undo", "-n", "dev", &format!("{}/n{number}", plural(number))]);
                ("rollback", run(&mut kubectl, "").out.contains("rolled back"))
            }
        };
        *self.stored_writes.entry(verb).or_default() += usize::from(is_stored);
    }

    /// Like a GitOps tool, it tries until the write is stored.
    fn set(&mut self, number: usize, verb: &str, path: &str, body: &Value) -> bool {
        eventually("the owner's write is stored", || self.client.send(verb, path, body).is_ok());
        self.counts[number] = body["spec"]["replicas"].as_u64().unwrap();
        true
    }

    /// By day that is the owner's new count. A sleeping one is woken with 1, which is less than any owner has.
    fn scale(&mut self, number: usize, path: &str, count: u64) -> bool {
        let Ok(object) = self.client.read(path) else { return false };
        let is_asleep = object["spec"]["replicas"] == 0;
        if !is_asleep && annotation(&object, "scaling-baseline").is_some() {
            return false;
        }
        let version = &object["metadata"]["resourceVersion"];
        let patch = json!({ "metadata": { "resourceVersion": version }, "spec": { "replicas": if is_asleep { 1 } else { count } } });
        let is_stored = self.client.send("PATCH", &format!("{path}/scale"), &patch).is_ok();
        if is_stored && !is_asleep {
            self.counts[number] = count;
        }
        is_stored
    }
}

#[derive(Clone, Copy)]
enum Victim {
    PolicyServer,
    Waker,
    ApiServer,
}

fn kill(victim: Victim, from: i64, seconds: i64, release: &mut Release) {
    sleep_until(from);
    match victim {
        Victim::PolicyServer => release.stop_server(),
        Victim::Waker => release.waker = None,
        Victim::ApiServer => release.plane.stop_api_server(),
    }
    sleep_until(from + seconds);
    match victim {
        Victim::PolicyServer => release.start_server(),
        Victim::Waker => release.start_waker(),
        Victim::ApiServer => release.plane.restart_api_server(),
    }
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn five_hundred_objects_end_at_their_owners_counts() {
    use Victim::{ApiServer, PolicyServer, Waker};

    let plane = ControlPlane::start().with_deployment_controller();
    let client = plane.client();
    plane.apply(&[namespace("dev")]);
    client.create_all(&(0..OBJECTS).map(|number| manifest(number, 3)).collect::<Vec<_>>());
    let first = in_seconds(35);
    let dusks = [0, 1, 2].map(|night| first + night * (NIGHT + DAY));
    let rules = dusks.map(|dusk| json!({ "name": format!("night-{dusk}"), "namespaces": ["dev"], "schedule": window(dusk, dusk + NIGHT), "strategy": { "sleep": {} } }));
    let values =
        json!({ "policies": { "scheduled-scaler": { "enabled": true, "settings": { "rules": rules } } } });
    let mut release = Release::install(plane, &values);
    release.start_waker();

    let owners = Arc::new(Mutex::new(Owners {
        client: client.clone(),
        random: fastrand::Rng::with_seed(wherewhen_tests::seed()),
        counts: vec![3; OBJECTS],
        stored_writes: BTreeMap::new(),
    }));
    let writing = Repeating::start(Duration::from_millis(40), {
        let owners = Arc::clone(&owners);
        move || owners.lock().unwrap().write_one()
    });
    // In each night: who is killed how many seconds after dusk and for how long, and likewise at dawn.
    let faults = [
        [(PolicyServer, 20, 12), (Waker, 1, 5)],
        [(Waker, 1, 3), (PolicyServer, -4, 16)],
        [(PolicyServer, -6, 12), (ApiServer, 1, 2)],
    ];
    for (dusk, [(early, after_dusk, away_early), (late, after_dawn, away_late)]) in
        dusks.into_iter().zip(faults)
    {
        kill(early, dusk + after_dusk, away_early, &mut release);
        sleep_until(dusk + NIGHT - 6);
        let asleep = all(&client).iter().filter(|object| object["spec"]["replicas"] == 0).count();
        println!("{asleep} are asleep before dawn");
        assert!(asleep >= OBJECTS / 5, "only {asleep} are asleep");
        kill(late, dusk + NIGHT + after_dawn, away_late, &mut release);
    }
    sleep_until(in_seconds(5));
    drop(writing);

    let mut objects = Vec::new();
    eventually("no object has a record left", || {
        objects = all(&client);
        objects.len() == OBJECTS
            && objects.iter().all(|object| annotation(object, "scaling-baseline").is_none())
    });
    let Owners { counts, stored_writes, .. } = &*owners.lock().unwrap();
    println!("the owners stored {stored_writes:?}");
    assert!(stored_writes.len() == 6 && stored_writes.values().all(|count| *count > 0));
    let owners_count = |object: &Value| counts[name_of(object)[1..].parse::<usize>().unwrap()];
    let wrong = objects.iter().filter(|object| object["spec"]["replicas"] != owners_count(object));
    let wrong: Vec<_> =
        wrong.map(|object| (name_of(object), &object["spec"]["replicas"], owners_count(object))).collect();
    assert!(wrong.is_empty(), "name, count and the owner's count: {wrong:?}");
}
