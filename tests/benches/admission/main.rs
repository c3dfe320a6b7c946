//! Writes through a real API server: with no admission, with a module that does nothing, with ours and with the peers.
//! `make bench-admission` runs it. Each contender has its own namespace, and they take turns.

mod peers;

use std::time::Instant;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::policy::annotated_baseline;
use wherewhen_tests::process::{eventually, is_on_path};
use wherewhen_tests::workloads::{self, Source, Workload};
use wherewhen_tests::{GATE, chart, root, yaml};

const ROUNDS: usize = 1_000;
const OBJECT_BYTES: usize = 9_000;
const RULES: usize = 10;

#[derive(Clone, Copy)]
struct Contender {
    namespace: &'static str,
    title: &'static str,
    adds_selector: bool,
}

const fn leaving(namespace: &'static str, title: &'static str) -> Contender {
    Contender { namespace, title, adds_selector: false }
}

const fn editing(namespace: &'static str, title: &'static str) -> Contender {
    Contender { namespace, title, adds_selector: true }
}

const NO_ADMISSION: Contender = leaving("none", "no admission");
const IDLE_MODULE: Contender = leaving("idle", "a module that does nothing");
/// The namespace of a workload's first rule.
const RULED: &str = "team-0";

fn main() {
    a_pod_that_a_rule_changes();
    a_pod_that_no_rule_reaches();
    a_frozen_kind_outside_its_windows();
}

fn a_pod_that_a_rule_changes() {
    let rule = |number| json!({ "name": format!("rule-{number}"), "namespaces": [format!("team-{number}")], "nodeSelector": { "pool": "a" } });
    let settings = json!({ "rules": (0..RULES).map(rule).collect::<Vec<_>>() });
    let values = json!({ "policies": { "affinity-merger": { "enabled": true, "settings": settings } } });
    let mut release = Release::install(ControlPlane::start(), &values);
    let only_edits = editing("edited", "a module that only makes the edit");
    release.add_policies(vec![
        baseline("accept", &values, IDLE_MODULE),
        baseline("editing", &values, only_edits),
    ]);
    let _server = release.serve_directly();
    let plane = &release.plane;
    plane.apply(peers::builtin_policy().as_array().unwrap());
    let kyverno = is_on_path("kyverno").then(|| peers::start_kyverno(plane));

    let mut contenders = vec![
        NO_ADMISSION,
        IDLE_MODULE,
        only_edits,
        editing("builtin", "MutatingAdmissionPolicy"),
        editing(RULED, "wherewhen"),
    ];
    contenders.extend(kyverno.is_some().then_some(editing("kyvernos", "Kyverno")));
    let medians = pod_creations(plane, &contenders);
    print_table("A pod that a rule changes", &contenders, &medians, 4);
    match medians.as_slice() {
        [none, _, _, _, ours, kyverno] => {
            println!(
                "\nwherewhen adds {:.2} of the time that Kyverno adds.",
                (ours - none) / (kyverno - none)
            )
        }
        _ => println!("\nkyverno is not on PATH."),
    }
}

fn a_pod_that_no_rule_reaches() {
    let example = yaml(&std::fs::read_to_string(root().join("examples/chart-values.yaml")).unwrap());
    let values = patched(example, json!({ "excludedNamespaces": ["kube-system", NO_ADMISSION.namespace] }));
    let mut release = Release::install(ControlPlane::start(), &values);
    let _server = release.serve_directly();
    let contenders = [NO_ADMISSION, leaving("unreached", "wherewhen")];
    print_table("A pod that no rule reaches", &contenders, &pod_creations(&release.plane, &contenders), 1);
}

fn a_frozen_kind_outside_its_windows() {
    let Workload { mut settings, object, .. } = Workload::new(GATE, OBJECT_BYTES, RULES, Source::Inline);
    for rule in settings["rules"].as_array_mut().unwrap() {
        rule["schedule"] = yaml("{hours: Sat-Sun 00:00-24:00, timeZone: Europe/Berlin}");
    }
    let values = json!({ "policies": { GATE: { "enabled": true, "settings": settings } } });
    let with_conditions = leaving("idle-with-conditions", "the same, behind our matchConditions");
    let mut release = Release::install(ControlPlane::start(), &values);
    release.add_policies(vec![
        patched(baseline("accept", &values, IDLE_MODULE), yaml("spec: {matchConditions: null}")),
        baseline("accept", &values, with_conditions),
    ]);
    let _server = release.serve_directly();

    let contenders = [NO_ADMISSION, IDLE_MODULE, with_conditions, leaving(RULED, "wherewhen")];
    let client = release.plane.client();
    for Contender { namespace: name, .. } in contenders {
        let place = json!({ "metadata": { "namespace": name, "managedFields": null } });
        client.create_all(&[namespace(name)]);
        client.create_all(&[patched(object.clone(), place)]);
    }
    let medians = medians(&contenders, |contender, round| {
        let path = format!("/apis/apps/v1/namespaces/{}/deployments/web", contender.namespace);
        let patch =
            json!({ "spec": { "template": { "metadata": { "labels": { "release": round.to_string() } } } } });
        client.send("PATCH", &path, &patch).unwrap();
    });
    print_table("A Deployment's update outside any freeze", &contenders, &medians, 3);
}

/// The chart's first policy, with its settings, for the contender's namespace and with one of `tests/baselines`.
fn baseline(module: &str, values: &Value, contender: Contender) -> Value {
    let ours = chart::of_kind(&chart::render(values), "ClusterAdmissionPolicy").next().unwrap().clone();
    let only =
        json!({ "key": "kubernetes.io/metadata.name", "operator": "In", "values": [contender.namespace] });
    let spec = json!({
        "module": format!("file://{}", annotated_baseline(module).display()),
        "namespaceSelector": { "matchExpressions": [only] },
    });
    patched(ours, json!({ "metadata": { "name": contender.namespace }, "spec": spec }))
}

fn pod_creations(plane: &ControlPlane, contenders: &[Contender]) -> Vec<f64> {
    plane.apply(&contenders.iter().map(|contender| namespace(contender.namespace)).collect::<Vec<_>>());
    let client = plane.client();
    let pod = patched(
        workloads::pod(OBJECT_BYTES),
        yaml("metadata: {name: null, generateName: web-, namespace: null, managedFields: null}"),
    );
    let is_admitted_as_expected = |contender: Contender| {
        let created = client.send("POST", &format!("/api/v1/namespaces/{}/pods", contender.namespace), &pod);
        created.map(|pod| pod["spec"]["nodeSelector"] == json!({ "pool": "a" }))
            == Ok(contender.adds_selector)
    };
    for contender in contenders {
        eventually(&format!("{} is in place", contender.title), || is_admitted_as_expected(*contender));
    }
    medians(contenders, |contender, _| assert!(is_admitted_as_expected(contender)))
}

/// In milliseconds.
fn medians(contenders: &[Contender], write: impl Fn(Contender, usize)) -> Vec<f64> {
    let mut times = vec![Vec::new(); contenders.len()];
    for round in 0..ROUNDS {
        // Forwards and backwards from each start, so that none always follows the same other.
        let mut order: Vec<_> = (0..contenders.len()).collect();
        order.rotate_left(round / 2 % contenders.len());
        if round % 2 == 1 {
            order.reverse();
        }
        for position in order {
            let begun = Instant::now();
            write(contenders[position], round);
            times[position].push(begun.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.iter_mut().map(|times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1).collect()
}

/// With each contender's ratio to the first `yardsticks` of them.
fn print_table(heading: &str, contenders: &[Contender], medians: &[f64], yardsticks: usize) {
    let columns: String =
        contenders[..yardsticks].iter().map(|other| format!(" / {} |", other.title)).collect();
    println!("\n| {heading} | Median ms |{columns}\n|---|---|{}", "---|".repeat(yardsticks));
    for (contender, median) in contenders.iter().zip(medians) {
        let ratios: String =
            medians[..yardsticks].iter().map(|other| format!(" {:.2} |", median / other)).collect();
        println!("| {} | {median:.2} |{ratios}", contender.title);
    }
}
