//! kube-green's controller as the judge of `wherewhen import kube-green`. Each SleepInfo is in a namespace of
//! kube-green's, and its import aims at a copy. One more namespace changes hands in the middle of the night.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::{announce, command, eventually, run};
use wherewhen_tests::{assert_mentions, chart, yaml};

use crate::support::{controller, with_crds};

const ADMIN: &str = "admin.kubeconfig";
const MOVED: &str = "moved";
/// Its half hour shows a zone that is dropped or rounded.
const ZONE: &str = "Asia/Kolkata";
const ZONE_OFFSET: i64 = 5 * 3600 + 1800;

/// Each SleepInfo's own fields, and what kube-green puts to sleep by them.
const CASES: [(&str, &str, &[&str]); 7] = [
    ("plain", "{}", &["api", "db", "vpn", "web"]),
    ("utc", "{timeZone: null, suspendStatefulSets: false}", &["api", "vpn", "web"]),
    (
        "excluded",
        "{suspendCronJobs: true, excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: vpn}, {matchLabels: {app: web, other: label}}]}",
        &["api", "db", "report"],
    ),
    ("one-name", "{includeRef: [{apiVersion: apps/v1, kind: Deployment, name: api}]}", &["api", "db"]),
    (
        "two-names",
        "{includeRef: [{apiVersion: apps/v1, kind: Deployment, name: api}, {apiVersion: apps/v1, kind: Deployment, name: web}]}",
        &["db"],
    ),
    ("labelled", "{suspendCronJobs: true, includeRef: [{matchLabels: {app: web}}]}", &["web"]),
    (
        "patched",
        "{suspendDeployments: false, patches: [{target: {group: example.com, kind: Widget}, patch: '[{op: replace, path: /spec/size, value: 0}]'}]}",
        &["db", "gear"],
    ),
];

/// By namespace and name: the count, or whether a CronJob is suspended.
type Counts = BTreeMap<String, BTreeMap<String, Value>>;

fn populate(plane: &ControlPlane, name: &str) {
    let counted = |kind: &str, app: &str, replicas: u32| {
        let own = json!({ "metadata": { "labels": { "app": app } }, "spec": { "replicas": replicas } });
        patched(workload(kind, name, app), own)
    };
    let job = json!({ "template": { "spec": patched(pod_spec(), json!({ "restartPolicy": "Never" })) } });
    plane.apply(&[
        namespace(name),
        counted("Deployment", "api", 3),
        counted("Deployment", "web", 5),
        counted("Deployment", "vpn", 1),
        counted("Deployment", "off", 0),
        counted("StatefulSet", "db", 2),
        object(
            "batch/v1",
            "CronJob",
            name,
            "report",
            json!({ "schedule": "@yearly", "jobTemplate": { "spec": job } }),
        ),
        object("example.com/v1", "Widget", name, "gear", json!({ "size": 4 })),
    ]);
}

fn sleep_info(namespace: &str, fields: &str, night: [i64; 2]) -> Value {
    let spec = patched(json!({ "weekdays": "*", "timeZone": ZONE }), yaml(fields));
    let offset = if spec["timeZone"] == ZONE { ZONE_OFFSET } else { 0 };
    let [sleep, wake] =
        night.map(|at| format!("{:02}:{:02}", (at + offset) / 3600 % 24, (at + offset) / 60 % 60));
    let spec = patched(spec, json!({ "sleepAt": sleep, "wakeUpAt": wake }));
    object("kube-green.com/v1alpha1", "SleepInfo", namespace, "nights", spec)
}

fn counts(plane: &ControlPlane) -> Counts {
    let mut counts = Counts::new();
    for object in plane.list("deployments,statefulsets,cronjobs,widgets -A") {
        let value = ["replicas", "suspend", "size"].iter().find_map(|key| object["spec"].get(key)).unwrap();
        let namespace = object["metadata"]["namespace"].as_str().unwrap().to_owned();
        counts.entry(namespace).or_default().insert(name_of(&object).to_owned(), value.clone());
    }
    counts.remove(chart::NAMESPACE);
    counts
}

/// Each namespace of kube-green's with its copy.
fn pairs() -> impl Iterator<Item = [String; 2]> {
    CASES.iter().map(|(case, ..)| [format!("green-{case}"), format!("copy-{case}")])
}

/// Nothing changes before the minute, and both tools have come to the wanted counts within it.
fn both_change_in(plane: &ControlPlane, minute: i64, before: &Counts, wanted: &Counts) {
    sleep_until(minute - 5);
    assert_eq!(&counts(plane), before);
    sleep_until(minute);
    let mut seconds = BTreeMap::new();
    loop {
        let seen = counts(plane);
        let elapsed = now() - minute as f64;
        for tool in ["green-", "copy-"] {
            if wanted.iter().all(|(name, counts)| !name.starts_with(tool) || seen[name] == *counts) {
                seconds.entry(tool).or_insert(elapsed);
            }
        }
        if elapsed >= 60.0 || seen == *wanted {
            assert_eq!(&seen, wanted);
            assert!(elapsed < 60.0, "it took {elapsed} s");
            break;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    announce(&format!("kube-green took {:.1} s, and wherewhen {:.1} s", seconds["green-"], seconds["copy-"]));
}

/// The import of all SleepInfos, aimed at the copies, and at the namespace that changes hands if it has.
fn aimed_at_copies(printed: &str, has_moved: bool) -> Value {
    let mut values = yaml(&printed.replace("green-", "copy-"));
    let rules = values["policies"]["scheduled-scaler"]["settings"]["rules"].as_array_mut().unwrap();
    for rule in rules.iter_mut() {
        rule["namespaces"].as_array_mut().unwrap().retain(|name| has_moved || name != MOVED);
    }
    rules.retain(|rule| rule["namespaces"] != json!([]));
    values
}

/// The steps of docs/guides/migrate.md.
fn take_over(release: &mut Release) {
    let imported = release.plane.wherewhen(ADMIN, "import kube-green -A");
    assert_eq!(imported.status, Some(1));
    assert_mentions(&imported.err, &["asleep: kube-green holds the counts of", "--restore"]);
    let script = release.plane.wherewhen(ADMIN, &format!("import kube-green -n {MOVED} --restore")).ok();
    release.upgrade(&aimed_at_copies(&imported.out, true));

    let plane = &release.plane;
    let status = || plane.wherewhen(ADMIN, &format!("status -n {MOVED}")).ok();
    assert_mentions(&status(), &["two tools", "kube-green (SleepInfo moved/nights)"]);
    plane.kubectl(&format!("delete sleepinfo nights -n {MOVED}"), "").ok();
    eventually("kube-green's Secret has gone with its SleepInfo", || {
        plane.get(&format!("secret sleepinfo-nights -n {MOVED}")).is_null()
    });
    let mut shell = command("sh");
    shell.arg("-e").env("KUBECONFIG", plane.file(ADMIN)).env("KUBECACHEDIR", plane.file("cache"));
    run(&mut shell, script).ok();
    let status = status();
    assert_mentions(&status, &["replicas 0 (owner: 3)", "replicas 0 (owner: 5)"]);
    assert!(!status.contains("two tools"), "{status}");
}

#[test]
#[ignore = "needs kube-green: make interop"]
fn its_sleep_infos_and_their_import_do_the_same_and_a_takeover_at_night_loses_no_count() {
    let plane = ControlPlane::start().with_controllers();
    plane.apply(&[schemaless_crd("example.com/v1", "Widget")]);
    let plane = with_crds(plane, &["sleepinfos.kube-green.com"]);
    pairs().flatten().chain([MOVED.to_owned()]).for_each(|name| populate(&plane, &name));
    let by_day = counts(&plane);
    plane.offer_webhook_certificate();
    let flags = ["--webhook-host=127.0.0.1", "--health-probe-bind-address=0", "--metrics-bind-address=0"];
    let _kube_green =
        controller(&plane, "kube-green", |command| command.args(flags).env("TMPDIR", plane.file("")))
            .listening_on(9443);

    // kube-green acts at once on a time that is less than a minute away.
    let dusk = (in_seconds(70) / 60 + 1) * 60;
    let dawn = dusk + 120;
    let mut at_night = by_day.clone();
    let mut put_to_sleep = |namespace: &str, names: &[&str]| {
        for name in names {
            let asleep = if *name == "report" { json!(true) } else { json!(0) };
            at_night.get_mut(namespace).unwrap().insert((*name).to_owned(), asleep);
        }
    };
    let mut sleep_infos = vec![sleep_info(MOVED, "{suspendCronJobs: true}", [dusk, dawn])];
    put_to_sleep(MOVED, &["api", "db", "report", "vpn", "web"]);
    for ([green, copy], (_, fields, asleep)) in pairs().zip(CASES) {
        sleep_infos.push(sleep_info(&green, fields, [dusk, dawn]));
        put_to_sleep(&green, asleep);
        put_to_sleep(&copy, asleep);
    }
    plane.apply(&sleep_infos);

    std::fs::write(plane.file("policy.yaml"), plane.wherewhen(ADMIN, "import kube-green -A -o policy").ok())
        .unwrap();
    let forecast = format!("forecast -A --days 1 -p {}", plane.file("policy.yaml").display());
    assert_mentions(&plane.wherewhen(ADMIN, &forecast).ok(), &["green-plain/api", "replicas 3 -> 0"]);

    let printed = plane.wherewhen(ADMIN, "import kube-green -A").ok();
    let mut release = Release::install(plane, &aimed_at_copies(&printed, false));
    release.start_waker();
    both_change_in(&release.plane, dusk, &by_day, &at_night);
    take_over(&mut release);
    both_change_in(&release.plane, dawn, &at_night, &by_day);
}
