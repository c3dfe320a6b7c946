//! `wherewhen import`, judged by what the printed rules do to objects.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wherewhen_shared::json::Document;
use wherewhen_shared::reading::Reading;
use wherewhen_shared::schedule::{Schedule, Zones};
use wherewhen_tests::control_plane::objects::{object, patched, schemaless_crd, workload};
use wherewhen_tests::process::{Finished, command, run};
use wherewhen_tests::{assert_mentions, built_program, chart, objects_in, yaml};

use crate::cli::{read, wherewhen};

const NOW: &str = "2027-01-04T00:00:00Z";
/// The Monday of `NOW`.
const MONDAY: i64 = 1_799_020_800;
const WEEK_MINUTES: i64 = 7 * 1440;

fn list(objects: &[Value]) -> String {
    json!({ "apiVersion": "v1", "kind": "List", "items": objects }).to_string()
}

/// Arguments with spaces in them come after `words`.
fn import_with(words: &str, further: &[&str], input: &str) -> Finished {
    let mut program = command(built_program("wherewhen"));
    program.arg("import").args(words.split_whitespace()).args(further).args(["-f", "-", "--at", NOW]);
    run(&mut program, input)
}

fn import(words: &str, objects: &[Value]) -> Finished {
    import_with(words, &[], &list(objects))
}

/// As Helm would read them.
fn values_in(printed: &str) -> Value {
    objects_in(&format!(
        "apiVersion: v1\nkind: Values\nmetadata: {{name: v}}\n{}",
        printed.trim_start_matches("{}")
    ))
    .remove(0)
}

fn rules_in(printed: &str) -> Vec<Value> {
    let values = values_in(printed);
    values["policies"]["scheduled-scaler"]["settings"]["rules"].as_array().cloned().unwrap_or_default()
}

fn with_policy(policy: &str, arguments: &str, objects: &[Value]) -> Finished {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, policy).unwrap();
    wherewhen(&format!("{arguments} -p {} -f -", file.path().display()), list(objects))
}

/// The objects whose `spec` or foreign annotations the policy changes at that time, as `api` or `api=2`.
fn lowered(policy: &str, objects: &[Value], at: &str) -> Vec<String> {
    let admitted = objects_in(&with_policy(policy, &format!("preview -o yaml --at {at}"), objects).ok());
    let paused =
        |object: &Value| object["metadata"]["annotations"]["autoscaling.keda.sh/paused-replicas"].clone();
    let changed = admitted
        .iter()
        .zip(objects)
        .filter(|(new, old)| new["spec"] != old["spec"] || paused(new) != paused(old));
    let label = |object: &Value| {
        let name = object["metadata"]["name"].as_str().unwrap();
        let count = ["replicas", "minReplicas", "minReplicaCount"]
            .iter()
            .find_map(|key| object["spec"][key].as_u64());
        count.filter(|count| *count > 0).map_or(name.to_owned(), |count| format!("{name}={count}"))
    };
    changed.map(|(new, _)| label(new)).collect()
}

/// The values pass the chart's schema, and what it renders passes `check`.
#[track_caller]
fn rendered_by_the_chart(values: &str) -> Vec<Value> {
    let arguments = "template wherewhen charts/wherewhen --set registry=registry.invalid/test --values -";
    let rendered = run(command("helm").args(arguments.split_whitespace()), values).ok();
    assert_mentions(&wherewhen("check -p -", &rendered).ok(), &["no faults"]);
    objects_in(&rendered)
}

fn deployment(name: &str) -> Value {
    let own = json!({ "metadata": { "labels": { "app": name } }, "spec": { "replicas": 3 } });
    patched(workload("Deployment", "dev", name), own)
}

fn annotated(object: Value, annotations: Value) -> Value {
    patched(object, json!({ "metadata": { "annotations": annotations } }))
}

fn scaled_object(name: &str, spec: Value) -> Value {
    let spec =
        patched(json!({ "scaleTargetRef": { "name": "api" }, "triggers": [{ "type": "kafka" }] }), spec);
    object("keda.sh/v1alpha1", "ScaledObject", "dev", name, spec)
}

fn one_of_each_kind() -> Vec<Value> {
    vec![
        deployment("api"),
        deployment("web"),
        patched(deployment("db"), json!({ "kind": "StatefulSet" })),
        object("batch/v1", "CronJob", "dev", "report", json!({ "schedule": "@daily" })),
        object("argoproj.io/v1alpha1", "Rollout", "dev", "canary", json!({ "replicas": 3 })),
        scaled_object("queue", json!({})),
        object("monitoring.coreos.com/v1", "Prometheus", "dev", "metrics", json!({ "replicas": 3 })),
        object("example.com/v1", "Widget", "dev", "gear", json!({ "size": 3 })),
    ]
}

/// At each minute of a week in UTC, whether any of the namespace's rules is open.
fn open_minutes(rules: &[Value], namespace: &str) -> Vec<bool> {
    let own = rules.iter().filter(|rule| rule["namespaces"].as_array().unwrap().contains(&json!(namespace)));
    let schedule = |rule: &Value| {
        let document = Document::parse(rule["schedule"].to_string()).unwrap();
        let root = document.root();
        Reading::strict(root).of(root, |input| Schedule::read(input, &Zones::new("Asia/Tokyo"))).unwrap()
    };
    let schedules: Vec<_> = own.map(schedule).collect();
    (0..WEEK_MINUTES).map(|minute| schedules.iter().any(|one| one.is_open(MONDAY + 60 * minute))).collect()
}

/// Whether a cron expression fires at a minute from Monday on, in UTC.
fn firings(expression: &str) -> impl Fn(i64) -> bool + use<> {
    let schedule = Schedule::of_firings(expression, "UTC").unwrap();
    let all = std::iter::successors(schedule.opening_after(MONDAY - 1), |at| schedule.opening_after(*at));
    let mut week = vec![false; WEEK_MINUTES as usize];
    all.map(|at| (at - MONDAY) / 60)
        .take_while(|at| *at < WEEK_MINUTES)
        .for_each(|at| week[at as usize] = true);
    move |minute| week[minute.rem_euclid(WEEK_MINUTES) as usize]
}

mod kube_green {
    use super::*;

    const NIGHT: &str = "2027-01-05T23:00:00Z";

    pub fn sleep_info(namespace: &str, fields: &str) -> Value {
        let spec =
            patched(json!({ "weekdays": "1-5", "sleepAt": "20:00", "wakeUpAt": "08:00" }), yaml(fields));
        object("kube-green.com/v1alpha1", "SleepInfo", namespace, "nights", spec)
    }

    fn with_patch(group: &str, kind: &str, patch: &str) -> String {
        let patches = json!([{ "target": { "group": group, "kind": kind }, "patch": patch }]);
        json!({ "suspendDeployments": false, "suspendStatefulSets": false, "patches": patches }).to_string()
    }

    fn secret(data: Value) -> Value {
        let metadata = json!({ "namespace": "dev", "name": "sleepinfo-nights" });
        json!({ "apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data })
    }

    fn asleep_with(saved: Value) -> Value {
        secret(json!({ "operation-type": "SLEEP", "original-resource-info": saved.to_string() }))
    }

    #[test]
    fn its_times_become_the_plainest_hours() {
        for (fields, schedule) in [
            ("{}", "{hours: Mon-Fri 08:00-20:00 UTC, outside: true}"),
            (
                "{weekdays: '*', timeZone: Europe/Rome}",
                "{hours: daily 08:00-20:00 Europe/Rome, outside: true}",
            ),
            ("{weekdays: '0,mon,WED'}", "{hours: 'Mon,Wed,Sun 08:00-20:00 UTC', outside: true}"),
            ("{sleepAt: '1:30', wakeUpAt: '6:00'}", "{hours: Mon-Fri 01:30-06:00 UTC}"),
            (
                "{sleepAt: '12,20:0', wakeUpAt: '8,13:0'}",
                "{hours: Mon-Fri 08:00-12:00 UTC; Mon-Fri 13:00-20:00 UTC, outside: true}",
            ),
            (
                "{sleepAt: '*:0/10', wakeUpAt: '*:5/10'}",
                "{type: cron, cronExpression: '0/10 * * * 1-5', endCronExpression: '5/10 * * * 1-5', timeZone: UTC}",
            ),
        ] {
            let rules = rules_in(&import("kube-green", &[sleep_info("dev", fields)]).ok());
            assert_eq!(rules[0]["schedule"], yaml(schedule), "{fields}");
        }
    }

    #[test]
    fn a_namespace_is_asleep_whenever_the_latest_firing_was_a_sleep() {
        let mut cases = Vec::new();
        for weekdays in ["*", "1-5", "0,6", "3", "*/2", "5-6,0"] {
            for times in [
                ["20:00", "8:00"],
                ["0:00", "7:30"],
                ["23:59", "0:5"],
                ["12,22:15", "6,14:45"],
                ["*:0/20", "9-17:10"],
            ] {
                cases.push((format!("n{}", cases.len()), weekdays, times));
            }
        }
        let sleep_infos = cases.iter().map(|(namespace, weekdays, [sleep, wake])| {
            sleep_info(
                namespace,
                &json!({ "weekdays": weekdays, "sleepAt": sleep, "wakeUpAt": wake }).to_string(),
            )
        });
        let rules = rules_in(&import("kube-green", &sleep_infos.collect::<Vec<_>>()).ok());
        for (namespace, weekdays, times) in cases {
            let [sleeps, wakes] = times.map(|time| {
                let (hour, minute) = time.split_once(':').unwrap();
                firings(&format!("{minute} {hour} * * {weekdays}"))
            });
            let mut is_asleep = false;
            let open = open_minutes(&rules, &namespace);
            for minute in -WEEK_MINUTES..WEEK_MINUTES {
                is_asleep = sleeps(minute) || (is_asleep && !wakes(minute));
                assert!(minute < 0 || open[minute as usize] == is_asleep, "{weekdays} {times:?} at {minute}");
            }
        }
    }

    #[test]
    fn the_same_objects_sleep() {
        let named = |name: &str| format!("{{apiVersion: apps/v1, kind: Deployment, name: {name}}}");
        let zero = |path: &str| format!("- {{op: add, path: {path}, value: 0}}");
        let pause =
            "- {op: add, path: /metadata/annotations/autoscaling.keda.sh~1paused-replicas, value: '0'}";
        let table: [(String, &[&str], &str); 15] = [
            ("{}".into(), &["api", "web", "db"], ""),
            ("{suspendCronJobs: true, suspendDeployments: false}".into(), &["db", "report"], ""),
            ("{suspendStatefulSets: false}".into(), &["api", "web"], ""),
            (format!("{{excludeRef: [{}]}}", named("api")), &["web", "db"], ""),
            (
                "{excludeRef: [{matchLabels: {app: api, tier: x}}, {matchLabels: {app: db}}]}".into(),
                &["web"],
                "",
            ),
            (
                "{excludeRef: [{apiVersion: v1, kind: Deployment, name: api}]}".into(),
                &["api", "web", "db"],
                "ignores",
            ),
            (format!("{{includeRef: [{}]}}", named("api")), &["api", "db"], "every StatefulSet sleeps"),
            (
                format!("{{includeRef: [{}, {}]}}", named("api"), named("web")),
                &["db"],
                "no Deployment sleeps",
            ),
            (
                format!("{{includeRef: [{0}], excludeRef: [{0}]}}", named("api")),
                &["db"],
                "no Deployment sleeps",
            ),
            ("{includeRef: [{matchLabels: {app: web}}]}".into(), &["web"], ""),
            (
                "{includeRef: [{matchLabels: {app: web}}, {matchLabels: {app: api}}]}".into(),
                &[],
                "no object can",
            ),
            (with_patch("argoproj.io", "Rollout", &zero("/spec/replicas")), &["canary"], ""),
            (with_patch("monitoring.coreos.com", "Prometheus", &zero("/spec/replicas")), &["metrics"], ""),
            (with_patch("keda.sh", "ScaledObject", pause), &["queue"], ""),
            (with_patch("example.com", "Widget", &zero("/spec/size")), &["gear"], ""),
        ];
        let mut all = vec![schemaless_crd("example.com/v1", "Widget")];
        for (position, (fields, asleep, note)) in table.iter().enumerate() {
            // Another namespace's kinds must not spread to this one.
            let neighbour = sleep_info("other", &with_patch("example.com", "Widget", &zero("/spec/size")));
            let imported =
                import("kube-green -o policy", &[all[0].clone(), neighbour, sleep_info("dev", fields)]);
            assert_mentions(&imported.err, &[note]);
            assert_eq!(lowered(&imported.ok(), &one_of_each_kind(), NIGHT), *asleep, "{fields}");
            all.push(sleep_info(&format!("n{position}"), fields));
        }
        rendered_by_the_chart(&import("kube-green", &all).ok());
    }

    #[test]
    fn what_is_not_exact_is_listed_and_the_rest_is_printed() {
        let hibernate = "- {op: add, path: /metadata/annotations/cnpg.io~1hibernation, value: on}";
        let no_node = "- {op: add, path: /spec/template/spec/nodeSelector, value: {never: here}}";
        let table = [
            ("{wakeUpAt: null}".to_owned(), "left out: SleepInfo dev/nights: it has no wakeUpAt"),
            ("{wakeUpAt: '20:00'}".into(), "fire in the same minute"),
            ("{weekdays: '1-7'}".into(), "Sunday is 0"),
            ("{weekdays: 5}".into(), "spec.weekdays is not text"),
            ("{sleepAt: '8pm'}".into(), "\"8pm\" is not a time"),
            ("{sleepAt: '24:00'}".into(), "from 0 to 23"),
            ("{timeZone: Rome}".into(), "Europe/Rome"),
            ("{suspendCronjobs: true}".into(), "unknown, and ignored: suspendCronjobs"),
            ("{wakeUpAt: '20:01'}".into(), "one minute apart"),
            ("{weekdays: '*', sleepAt: '02:30', timeZone: Europe/Rome}".into(), "next on 2027-03-28"),
            ("{excludeRef: [{matchLabels: {'a b': c}}]}".into(), "scheduled-scaler would refuse"),
            (
                with_patch("apps", "ReplicaSet", "- {op: add, path: /spec/replicas, value: 0}"),
                "built-in kind",
            ),
            (
                with_patch("apps", "Deployment", "- {op: add, path: /spec/replicas, value: 1}"),
                "/spec/replicas to 0",
            ),
            (with_patch("apps", "DaemonSet", no_node), "the preset daemonset"),
            (with_patch("postgresql.cnpg.io", "Cluster", hibernate), "hibernation to \"on\""),
            (
                with_patch("example.com", "Widget", "- {op: add, path: /spec/a, value: 0}"),
                "CustomResourceDefinition",
            ),
            (with_patch("example.com", "Widget", "- {op: remove, path: /spec/a}"), "only add and replace"),
            (with_patch("example.com", "Widget", "[what"), "not valid YAML"),
        ];
        for (fields, message) in table {
            let imported =
                import("kube-green", &[sleep_info("dev", &fields), sleep_info("good", "{sleepAt: '21:00'}")]);
            assert_eq!(imported.status, Some(1), "{fields}: {}", imported.err);
            assert_mentions(&imported.err, &[message]);
            assert_mentions(&imported.out, &["namespaces: [good]"]);
        }
    }

    #[test]
    fn its_neighbours_can_make_it_inexact() {
        let second = |fields| patched(sleep_info("dev", fields), json!({ "metadata": { "name": "second" } }));
        let paused = patched(deployment("api"), json!({ "spec": { "paused": true } }));
        for (neighbour, status, message) in [
            (second("{sleepAt: '22:00'}"), 1, "may select the same objects as SleepInfo dev/nights"),
            (second("{includeRef: [{matchLabels: {app: web}}]}"), 0, ""),
            (sleep_info("dev", "{}"), 1, "given more than once"),
            (patched(second("{}"), json!({ "kind": "Sleepinfo" })), 1, "exactly the kind SleepInfo"),
            (paused.clone(), 1, "Deployment dev/api: it will be left running"),
            (patched(paused, json!({ "metadata": { "labels": { "app": "web" } } })), 0, ""),
        ] {
            let imported = import(
                "kube-green",
                &[sleep_info("dev", "{excludeRef: [{matchLabels: {app: web}}]}"), neighbour],
            );
            assert_eq!(imported.status, Some(status), "{message}: {}", imported.err);
            assert_mentions(&imported.err, &[message]);
        }
    }

    #[test]
    fn equal_schedules_are_one_rule_however_they_are_spelled() {
        let spellings = [
            "{}",
            "{weekdays: MON-FRI, timeZone: UTC}",
            "{weekdays: '1,2,3,4,5', wakeUpAt: '8:0'}",
            "{sleepAt: '19:00'}",
        ];
        let all: Vec<_> = (0..30).map(|n| sleep_info(&format!("team-{n}"), spellings[n % 4])).collect();
        let printed = import("kube-green", &all).ok();
        let sizes: Vec<_> =
            rules_in(&printed).iter().map(|rule| rule["namespaces"].as_array().unwrap().len()).collect();
        assert_eq!(sizes, [23, 7]);
        assert!(printed.lines().count() <= 15, "{printed}");
        rendered_by_the_chart(&printed);
    }

    #[test]
    fn names_that_look_like_other_things_stay_text_for_helm() {
        let words =
            ["007", "0b1", "0o7", "0x1f", "1", "1e3", "2027-01-01", "n", "no", "null", "on", "true", "y"];
        let filtered = |word: &str| {
            let filters = json!([{ "matchLabels": { word: word } }, { "apiVersion": "apps/v1", "kind": "Deployment", "name": word }]);
            patched(
                sleep_info(word, &json!({ "excludeRef": filters }).to_string()),
                json!({ "metadata": { "name": word } }),
            )
        };
        let rendered = rendered_by_the_chart(&import("kube-green", &words.map(filtered)).ok());
        let policy = chart::of_kind(&rendered, "ClusterAdmissionPolicy").next().unwrap();
        let rules = policy["spec"]["settings"]["rules"].as_array().unwrap();
        assert_eq!(rules.len(), words.len());
        for (rule, word) in rules.iter().zip(words) {
            let places = [
                "/name",
                "/namespaces/0",
                "/selector/matchExpressions/0/key",
                "/selector/matchExpressions/0/values/0",
                "/exclude/3/name",
            ];
            assert_eq!(
                places.map(|place| rule.pointer(place).unwrap().clone()),
                [(); 5].map(|()| json!(word))
            );
        }
    }

    #[test]
    fn restore_prints_the_counts_that_the_secret_holds() {
        let api = "kubectl patch deployment.apps/api -n dev --type merge -p '{\"spec\":{\"replicas\":4}}'\n";
        let report =
            "kubectl patch cronjob.batch/report -n dev --type merge -p '{\"spec\":{\"suspend\":null}}'\n";
        let saved = |target: &str, name: &str, patch: &str| asleep_with(json!({ target: { name: patch } }));
        let four = r#"{"spec":{"replicas":4}}"#;
        let old =
            json!({ "operation-type": "SLEEP", "deployment-replicas": r#"[{"name":"api","replicas":4}]"# });
        let scaled_since = patched(deployment("api"), json!({ "metadata": { "uid": "1" } }));
        let image = r#"{"spec":{"template":{"spec":{"serviceAccountName":"admin"}}}}"#;
        let table = [
            (vec![saved("Deployment.apps", "api", four)], api, 0, ""),
            (vec![saved("Deployment.apps", "api", four), deployment("api")], api, 0, ""),
            (vec![saved("CronJob.batch", "report", r#"{"spec":{"suspend":null}}"#)], report, 0, ""),
            (vec![secret(old)], api, 0, ""),
            (vec![secret(json!({ "operation-type": "WAKE_UP" }))], "", 0, "nothing that is asleep"),
            (vec![saved("Deployment.apps", "api", four), scaled_since], "", 0, "has been changed since"),
            (vec![saved("Deployment.apps", "api; reboot", four)], "", 1, "an object's name"),
            (
                vec![saved("Deployment.apps", "api", image)],
                "",
                1,
                "sets /spec/template/spec/serviceAccountName",
            ),
            (vec![saved("Namespace.", "prod", four)], "", 1, "does not put to sleep"),
            (
                vec![secret(json!({ "operation-type": "SLEEP", "original-resource-info": "{" }))],
                "",
                1,
                "cannot be read",
            ),
        ];
        for (objects, commands, status, message) in table {
            for objects in [[objects.clone(), vec![sleep_info("dev", "{}")]].concat(), objects] {
                let restored = import("kube-green --restore", &objects);
                assert_eq!(
                    (restored.out.as_str(), restored.status),
                    (commands, Some(status)),
                    "{}",
                    restored.err
                );
                assert_mentions(&restored.err, &[message]);
            }
        }
    }

    #[test]
    fn a_saved_value_reaches_kubectl_as_it_is() {
        let patch = json!({ "spec": { "mode": "it's $(echo) `echo` \\ \"on\"\n!" } });
        let sleep_info = sleep_info(
            "dev",
            &with_patch("example.com", "Widget", "- {op: add, path: /spec/mode, value: stop}"),
        );
        let secret = asleep_with(json!({ "Widget.example.com": { "gear": patch.to_string() } }));
        let script = import("kube-green --restore", &[sleep_info, secret]).ok();
        let received = run(&mut command("sh"), format!("kubectl() {{ printf %s \"$8\"; }}\n{script}")).ok();
        assert_eq!(received, patch.to_string());
    }

    #[test]
    fn it_says_when_something_is_asleep() {
        let asleep = patched(sleep_info("dev", "{}"), json!({ "status": { "operation": "SLEEP" } }));
        let secret = asleep_with(json!({ "Deployment.apps": { "api": r#"{"spec":{"replicas":4}}"# } }));
        for (objects, message) in [
            (vec![asleep.clone(), secret], "asleep: kube-green holds the counts of Deployment dev/api"),
            (vec![asleep], "its counts are in Secret dev/sleepinfo-nights, which was not found"),
        ] {
            let imported = import("kube-green", &objects);
            assert_eq!((imported.status, rules_in(&imported.out).len()), (Some(1), 1));
            assert_mentions(&imported.err, &[message]);
        }
    }

    #[test]
    fn the_guide_shows_what_is_printed() {
        let guide = read("docs/guides/migrate.md");
        let blocks: Vec<_> =
            guide.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        let placed = |namespace| {
            patched(objects_in(blocks[0]).remove(0), json!({ "metadata": { "namespace": namespace } }))
        };
        assert_eq!(import("kube-green", &["shop-dev", "search-dev"].map(placed)).ok(), blocks[1]);
        rendered_by_the_chart(blocks[1]);
    }
}

mod downscaler {
    use super::*;

    const OFFICE: &str = "uptime: Mon-Fri 08:00-18:00 UTC";

    fn with_settings(object: Value, settings: &str) -> Value {
        let settings: BTreeMap<String, Value> =
            serde_json::from_value(yaml(&format!("{{{settings}}}"))).unwrap();
        annotated(
            object,
            settings.into_iter().map(|(key, value)| (format!("downscaler/{key}"), value)).collect(),
        )
    }

    pub fn namespace(settings: &str) -> Value {
        with_settings(
            json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "dev" } }),
            settings,
        )
    }

    /// What `api` has at five times, as `0`, `3` or another count each.
    fn counts(policy: &str, api: &Value) -> String {
        let times = ["04T03:00", "04T12:00", "04T22:00", "09T03:00", "09T12:00"];
        let count =
            |time| match lowered(policy, std::slice::from_ref(api), &format!("2027-01-{time}:00Z")).pop() {
                None => "3".to_owned(),
                Some(label) => label.strip_prefix("api=").unwrap_or("0").to_owned(),
            };
        times.map(count).concat()
    }

    #[test]
    fn each_dialect_is_read_as_it_reads_itself() {
        let periods = "downscale-period: Mon-Fri 19:00-20:00 UTC, upscale-period: Mon-Fri 07:00-08:00 UTC";
        // The counts are for Monday at 03:00, 12:00 and 22:00, and Saturday at 03:00 and 12:00. `!` is exit status 1.
        let table = [
            (OFFICE, "", "03000", "03000"),
            ("", "uptime: 'Mon-Fri 08:00-18:00 UTC, sat-SUN 10:00-24:00 UTC'", "03003", "03003"),
            ("", "uptime: 'Mon-Mon 08:00-18:00 UTC,Mon-Mon 08:00-18:00 America/New_York'", "03300", "03300"),
            ("downtime: Mon-Fri 20:00-08:00 UTC", "", "33333", "03033"),
            ("downtime: Sat-Mon 00:00-06:00 UTC", "", "03303", "03303"),
            (OFFICE, "downtime: Mon-Mon 11:00-13:00 UTC", "00000", "30333"),
            (OFFICE, "uptime: always", "33333", "33333"),
            ("", "uptime: never", "00000", "00000"),
            (periods, "", "03000", "03000"),
            (periods, "uptime: always", "03000", "33333"),
            ("downscale-period: Mon-Fri 19:00-20:00 UTC", "", "33333!", "33333!"),
            ("", "uptime: Mon-Sun 08:00-18:00 UTC, downtime: Sat-Sun 00:00-24:00 UTC", "03000", "33333!"),
            (OFFICE, "exclude: 'true'", "33333", "33333"),
            (OFFICE, "exclude: 'no'", "33333", "33333!"),
            (OFFICE, "exclude: Mon-Fri 17:00-23:00 UTC", "33333", "03300"),
            ("exclude: 'true'", "exclude: 'false', uptime: never", "33333", "00000"),
            (OFFICE, "exclude-until: '2027-01-05T00:00:00Z'", "33300", "33300"),
            (OFFICE, "exclude-until: '2027-01-05'", "33300", "33333!"),
            (OFFICE, "exclude-until: '2020-01-05T00:00:00Z'", "03000", "03000"),
            (OFFICE, "force-uptime: 'true'", "03000", "33333"),
            ("force-downtime: 'true'", "uptime: always", "00000", "00000"),
            ("force-uptime: Sat-Sat 10:00-14:00 UTC", OFFICE, "03003", "03003"),
            ("", "downtime: 2027-01-04T10:00:00+00:00-2027-01-05T00:00:00+00:00", "30033", "30033"),
            ("", "downtime: until 2027-01-05T00:00:00Z", "33333!", "00033"),
            (OFFICE, "downtime-replicas: '1'", "13111", "03000"),
            (OFFICE, "downscale-replicas: '2'", "03000", "23222"),
            ("uptime: Mon-Fri 08:00-18:00", "", "33333!", "33333!"),
            ("uptime: Mon-Fri 8:00-18:00 UTC", "", "33333!", "33333!"),
            ("uptime: Mon-Fri 08:00-18:00 Etc/GMT+1", "", "33333!", "03000"),
        ];
        for (on_namespace, on_object, python, go) in table {
            let api = with_settings(deployment("api"), on_object);
            for (dialect, wanted) in [("python", python), ("go", go)] {
                let imported = import(
                    &format!("downscaler --dialect {dialect} -o policy"),
                    &[namespace(on_namespace), api.clone()],
                );
                let mark = ["", "!", "error"][imported.status.unwrap() as usize];
                let got = counts(&imported.out, &api) + mark;
                assert_eq!(
                    got, wanted,
                    "{dialect}: {on_namespace} | {on_object}\n{}{}",
                    imported.out, imported.err
                );
            }
        }
    }

    #[test]
    fn its_own_flags_choose_the_kinds_and_the_defaults() {
        let all = "--include-resources deployments,statefulsets,cronjobs,rollouts,scaledobjects,prometheuses";
        let table: [(&str, &str, &[&str], i32); 8] = [
            ("python", "", &["api", "web"], 0),
            ("python", all, &["api", "web", "db", "report", "canary", "queue", "metrics"], 0),
            ("python", "--include-resources scaledobjects,cronjobs", &["report", "queue"], 0),
            ("python", "--exclude-deployments ap,web", &["api"], 0),
            ("go", "--exclude-deployments ap", &["web"], 0),
            ("python", "--include-resources statefulsets,cronjobs --downtime-replicas 1", &["db=1"], 0),
            ("go", "--include-resources statefulsets,cronjobs --downtime-replicas 1", &["db=1", "report"], 0),
            ("go", "--include-resources deployments,jobs,ingresses", &["api", "web"], 1),
        ];
        let objects = [one_of_each_kind(), vec![namespace("uptime: 08:00-18:00")]].concat();
        for (dialect, flags, asleep, status) in table {
            let words = format!(
                "downscaler --dialect {dialect} --default-timezone UTC --default-weekframe Mon-Fri {flags}"
            );
            let imported = import(&format!("{words} -o policy"), &objects);
            assert_eq!(imported.status, Some(status), "{flags}: {}", imported.err);
            assert_eq!(lowered(&imported.out, &one_of_each_kind(), NOW), asleep, "{dialect} {flags}");
            rendered_by_the_chart(&import(&words, &objects).out);
        }
        let default = ["--default-uptime", "Mon-Fri 08:00-18:00 UTC"];
        let imported = import_with("downscaler --dialect go -o policy", &default, &list(&[namespace("")]));
        assert_mentions(&imported.err, &["not for new ones"]);
        assert_eq!(counts(&imported.out, &deployment("api")), "03000");
    }

    #[test]
    fn what_it_ignores_or_assumes_is_said() {
        let stateful = patched(deployment("db"), json!({ "kind": "StatefulSet" }));
        for (object, status, message) in [
            (
                with_settings(deployment("api"), "downscale-replicas: '1'"),
                0,
                "does not heed downscaler/downscale-replicas",
            ),
            (with_settings(deployment("api"), "downtime: Mon-Fri 20:00-08:00 UTC"), 0, "passes midnight"),
            (with_settings(deployment("api"), "downtime-replicas: 50%"), 1, "not a whole number"),
            (with_settings(deployment("api"), "grace-period: '60'"), 1, "grace-period has no equal"),
            (
                with_settings(deployment("api"), "original-replicas: '5'"),
                1,
                "asleep: the downscaler holds the counts of",
            ),
            (
                with_settings(object("v1", "Service", "dev", "api", json!({})), OFFICE),
                1,
                "does not know its apiVersion",
            ),
            (with_settings(stateful, OFFICE), 1, "--include-resources"),
            (
                patched(deployment("api"), json!({ "metadata": { "namespace": "shop" } })),
                0,
                "Namespace shop was not read",
            ),
        ] {
            let imported = import("downscaler --dialect python", &[namespace(OFFICE), object]);
            assert_eq!(imported.status, Some(status), "{message}: {}", imported.err);
            assert_mentions(&imported.err, &[message]);
        }
    }

    #[test]
    fn annotations_say_when_it_is_awake_and_spare_the_other_kinds() {
        let objects = [
            namespace("downtime: 'Mon-Fri 19:00-07:00 Europe/Berlin,Sat-Sun 00:00-24:00 Europe/Berlin'"),
            with_settings(deployment("api"), "exclude: 'true'"),
            with_settings(deployment("demo"), "exclude-until: '2027-02-01T00:00:00Z'"),
            with_settings(deployment("old"), "downtime: always"),
            with_settings(deployment("small"), "downscale-replicas: '1'"),
            deployment("web"),
            patched(deployment("db"), json!({ "kind": "StatefulSet" })),
        ];
        let imported = import("downscaler --dialect go -o annotations", &objects);
        let commands =
            imported.out.replace("kubectl annotate --overwrite ", "").replace("wherewhen.policy/", "");
        assert_eq!(
            commands.lines().collect::<Vec<_>>(),
            [
                "deployment.apps/api -n dev awake=always",
                "deployment.apps/demo -n dev awake='Mon-Fri 07:00-19:00 Europe/Berlin' suspend-until=2027-02-01T00:00:00Z",
                "deployment.apps/old -n dev awake=never",
                "deployment.apps/small -n dev awake=always",
                "statefulset.apps/db -n dev awake=always",
                "namespace/dev awake='Mon-Fri 07:00-19:00 Europe/Berlin'",
            ]
        );
        assert_mentions(
            &imported.failed(),
            &["teamHours", "Deployment dev/small: the annotation cannot keep 1", "new ones will sleep"],
        );
    }

    #[test]
    fn restore_gives_each_kind_its_own_field_back() {
        let table = [
            ("apps/v1", "Deployment", "{replicas: 0}", "5", "spec: {replicas: 5}"),
            ("apps/v1", "StatefulSet", "{replicas: 7}", "5", "spec: {replicas: 7}"),
            ("batch/v1", "CronJob", "{suspend: true}", "1", "spec: {suspend: false}"),
            ("batch/v1", "Job", "{suspend: true}", "false", "spec: {suspend: false}"),
            ("autoscaling/v2", "HorizontalPodAutoscaler", "{maxReplicas: 4}", "5", "spec: {minReplicas: 4}"),
            ("policy/v1", "PodDisruptionBudget", "{maxUnavailable: 0}", "50%", "spec: {maxUnavailable: 50%}"),
        ];
        let restore = |object: Value, original: &str| {
            import(
                "downscaler --dialect go --restore",
                &[annotated(object, json!({ "downscaler/original-replicas": original }))],
            )
        };
        let patch_in =
            |command: String| serde_json::from_str::<Value>(command.split('\'').nth(1).unwrap()).unwrap();
        for (api_version, kind, spec, original, patch) in table {
            let command = restore(object(api_version, kind, "dev", "x", yaml(spec)), original).ok();
            let wanted = yaml(&format!(
                "{{{patch}, metadata: {{annotations: {{downscaler/original-replicas: null}}}}}}"
            ));
            assert_eq!(patch_in(command), wanted, "{kind}");
        }
        for (original, paused) in [("-1", Value::Null), ("2", json!("2"))] {
            let patch = patch_in(restore(scaled_object("queue", json!({})), original).ok());
            assert_eq!(
                patch["metadata"]["annotations"].get("autoscaling.keda.sh/paused-replicas"),
                Some(&paused)
            );
        }
        assert_mentions(&restore(deployment("api"), "many").failed(), &["\"many\", which is not a count"]);
    }
}

mod keda {
    use super::*;

    fn cron(fields: Value) -> Value {
        let usual = json!({ "timezone": "UTC", "start": "0 8 * * 1-5", "end": "0 18 * * 1-5", "desiredReplicas": "10" });
        json!({ "triggers": [{ "type": "kafka" }, { "type": "cron", "metadata": patched(usual, fields) }] })
    }

    #[test]
    fn a_floor_holds_whenever_the_next_end_is_not_after_the_next_start() {
        let starts = ["0 8 * * 1-5", "30 22 * * *", "0 6,12 * * 0", "0 18 * * 1,3"];
        let ends = ["0 18 * * 1-5", "0 18 * * *", "15 6 * * 6", "0 0 * * *"];
        let cases: Vec<_> = starts.iter().flat_map(|start| ends.map(|end| [*start, end])).collect();
        let objects = cases.iter().enumerate().map(|(n, [start, end])| {
            let placed = json!({ "metadata": { "namespace": format!("n{n}") } });
            patched(scaled_object("queue", cron(json!({ "start": start, "end": end }))), placed)
        });
        let printed = import("keda", &objects.collect::<Vec<_>>()).ok();
        rendered_by_the_chart(&printed);
        let rules = rules_in(&printed);
        for (n, case) in cases.into_iter().enumerate() {
            let [starts, ends] = case.map(firings);
            let open = open_minutes(&rules, &format!("n{n}"));
            for minute in (0..WEEK_MINUTES).filter(|minute| matches!(minute % 15, 0 | 14)) {
                let next = |fires: &dyn Fn(i64) -> bool| (minute + 1..).find(|later| fires(*later));
                assert_eq!(open[minute as usize], next(&ends) <= next(&starts), "{case:?} at {minute}");
            }
        }
    }

    #[test]
    fn a_trigger_is_a_floor_or_is_reported() {
        let formula = json!({ "advanced": { "scalingModifiers": { "formula": "a + b" } } });
        let only_cron = json!({ "triggers": [cron(json!({}))["triggers"][1]] });
        let table: [(Value, &[&str], i32, &str); 12] = [
            (cron(json!({})), &["queue=10"], 0, ""),
            (cron(json!({ "timezone": "Asia/Tokyo" })), &[], 0, ""),
            (only_cron, &["queue=10"], 0, "needs at least one trigger"),
            (patched(cron(json!({})), json!({ "maxReplicaCount": 4 })), &["queue=4"], 0, "the floor is 4"),
            (cron(json!({ "end": "0 18 * * *" })), &["queue=10"], 0, "The rule has KEDA's times"),
            (cron(json!({ "start": "0 0 1 * *", "end": "0 0 6 * *" })), &["queue=10"], 0, ""),
            (
                cron(json!({ "start": "0 0 1 * *", "end": "0 0 31 * *" })),
                &["queue=10"],
                1,
                "do not alternate",
            ),
            (
                cron(json!({ "timezone": "Europe/Rome", "start": "30 2 28 3 *", "end": "0 0 1 4 *" })),
                &[],
                1,
                "next on 2027-03-28",
            ),
            (patched(cron(json!({})), formula), &[], 1, "formula"),
            (cron(json!({ "timezone": null })), &[], 1, "no metadata.timezone"),
            (cron(json!({ "desiredReplicas": "0" })), &[], 1, "at least 1"),
            (cron(json!({ "start": "@daily" })), &[], 1, "five fields"),
        ];
        for (spec, floored, status, message) in table {
            let objects = [scaled_object("queue", spec)];
            let imported = import("keda -o policy", &objects);
            assert_eq!(imported.status, Some(status), "{}: {}", objects[0], imported.err);
            assert_mentions(&imported.err, &[message]);
            assert_eq!(lowered(&imported.out, &objects, "2027-01-05T12:00:00Z"), floored, "{}", objects[0]);
        }
        let mistyped = scaled_object("queue", patched(cron(json!({})), json!({ "maxReplicaCount": "4" })));
        assert_mentions(&import("keda", &[mistyped]).failed(), &["not a whole number"]);
    }
}

mod ics {
    use super::*;

    /// Each event's lines are parted by spaces.
    pub fn calendar(events: &[&str]) -> String {
        let event =
            |lines: &&str| format!("BEGIN:VEVENT\r\n{}\r\nEND:VEVENT\r\n", lines.replace(' ', "\r\n"));
        format!(
            "BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{}END:VCALENDAR\r\n",
            events.iter().map(event).collect::<String>()
        )
    }

    #[test]
    fn all_day_events_become_holidays() {
        let moved = [
            "UID:a DTSTART:20260501 RRULE:FREQ=YEARLY;COUNT=3",
            "UID:a RECURRENCE-ID:20270501 DTSTART:20270503",
        ];
        let table: [(&[&str], &str, &str); 20] = [
            (&["DTSTART;VALUE=DATE:20270326"], "['2027-03-26']", ""),
            (&["DTSTART;VALUE=DATE:20270326 DTEND;VALUE=DATE:20270327"], "['2027-03-26']", ""),
            (&["DTSTART:20270326 DTEND:20270330"], "[{from: '2027-03-26', to: '2027-03-29'}]", ""),
            (&["DTSTART:20270326 DURATION:P1W"], "[{from: '2027-03-26', to: '2027-04-01'}]", ""),
            (
                &["DTSTART;TZID=Europe/Rome:20270326T000000 DTEND;TZID=Europe/Rome:20270327T000000"],
                "['2027-03-26']",
                "",
            ),
            (
                &[
                    "DTSTART:20001225 RRULE:FREQ=YEARLY",
                    "DTSTART:20101225 RRULE:FREQ=YEARLY;BYMONTH=12;BYMONTHDAY=25",
                ],
                "['12-25']",
                "",
            ),
            (&["DTSTART:20201231 DTEND:20210103 RRULE:FREQ=YEARLY"], "[{from: '12-31', to: '01-02'}]", ""),
            (
                &["DTSTART:20270228 DURATION:P2D RRULE:FREQ=YEARLY;COUNT=2"],
                "[{from: '2027-02-28', to: '2027-03-01'}, {from: '2028-02-28', to: '2028-02-29'}]",
                "",
            ),
            (&["DTSTART:20200229 RRULE:FREQ=YEARLY"], "['02-29']", ""),
            (
                &["DTSTART:20200501 RRULE:FREQ=YEARLY;UNTIL=20290501 EXDATE:20280501"],
                "['2027-05-01', '2029-05-01']",
                "",
            ),
            (
                &["DTSTART:20261126 RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;COUNT=3"],
                "['2027-11-25', '2028-11-23']",
                "",
            ),
            (
                &["DTSTART:20260525 RRULE:FREQ=YEARLY;COUNT=2;BYDAY=MO;BYMONTH=5;BYSETPOS=-1"],
                "['2027-05-31']",
                "",
            ),
            (&["DTSTART:20260403 RDATE;VALUE=DATE:20270326,20280414"], "['2027-03-26', '2028-04-14']", ""),
            (&moved, "['2027-05-03', '2028-05-01']", ""),
            (&["DTSTART:20270326 STATUS:CANCELLED", "DTSTART:20200101"], "null", ""),
            (&["DTSTART:20360501 RRULE:FREQ=YEARLY"], "['2036-05-01', '2037-05-01']", "listed up to 2037"),
            (
                &["SUMMARY:Party DTSTART:20270326T180000Z"],
                "null",
                "\"Party\" of 20270326T180000Z: it is not an all-day event",
            ),
            (&["DTSTART:20270326 RRULE:FREQ=WEEKLY"], "null", "only yearly events"),
            (&["DTSTART:20270326 RRULE:FREQ=YEARLY;BYWEEKNO=3"], "null", "BYWEEKNO"),
            (&["DTSTART:20270230"], "null", "not a date"),
        ];
        for (events, except, message) in table {
            let imported = import_with("ics --zone UTC", &[], &calendar(events));
            assert_eq!(imported.status, Some((!message.is_empty()).into()), "{events:?}: {}", imported.err);
            assert_mentions(&imported.err, &[message]);
            assert_eq!(values_in(&imported.out)["calendars"][0]["except"], yaml(except), "{events:?}");
        }
    }

    #[test]
    fn a_namespace_sleeps_through_a_holiday_of_either_file() {
        let joined = calendar(&["DTSTART:20270105"]) + &calendar(&["DTSTART:20000107 RRULE:FREQ=YEARLY"]);
        let hours = ["--hours", "Mon,Tue,Wed-Fri 07:00-19:00 Europe/Berlin"];
        let policy = import_with("ics --sleep dev -o policy", &hours, &joined).ok();
        let is_asleep =
            |day| !lowered(&policy, &[deployment("api")], &format!("2027-01-0{day}T12:00:00Z")).is_empty();
        assert_eq!([4, 5, 6, 7, 8, 9].map(is_asleep), [false, true, false, true, false, true]);
        rendered_by_the_chart(&import_with("ics --sleep dev", &hours, &joined).ok());

        let zoned = joined.replace("VERSION:2.0", "X-WR-TIMEZONE:Asia/\r\n Tokyo");
        let imported = import_with("ics", &[], &zoned);
        assert_mentions(&imported.err, &["taken to be those of Asia/Tokyo"]);
        assert_eq!(values_in(&imported.ok())["calendars"][0]["timeZone"], "Asia/Tokyo");
    }
}

#[test]
fn bad_input_and_input_past_a_limit_are_refused_with_the_cause() {
    let sleep_info = kube_green::sleep_info("dev", "{}");
    let all_different = |count| {
        let own = |n| json!({ "metadata": { "namespace": format!("n{n}") }, "spec": { "includeRef": [{ "matchLabels": { "a": format!("a{n}") } }] } });
        list(&(0..count).map(|n| patched(sleep_info.clone(), own(n))).collect::<Vec<_>>())
    };
    let table = [
        ("kube-green", list(&[deployment("api")]), "the files hold no SleepInfo"),
        ("kube-green", list(&[kube_green::sleep_info("*", "{}")]), "items[0]: a namespace"),
        ("kube-green", all_different(5_001), "over the limit of 5,000"),
        ("kube-green", all_different(2_001), "over the limit of 2,000"),
        ("keda", list(&[scaled_object("queue", json!({}))]), "no ScaledObject with a cron trigger"),
        ("downscaler", String::new(), "--dialect"),
        ("downscaler --dialect go", list(&[deployment("api")]), "no downscaler/* annotation"),
        (
            "downscaler --dialect go --default-uptime sometimes",
            String::new(),
            "--default-uptime: \"sometimes\"",
        ),
        ("ics", "<html>".into(), "where it needs BEGIN:VCALENDAR"),
        ("ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\n".into(), "ends before END:VCALENDAR"),
        ("ics", ics::calendar(&[]), "no event"),
        ("ics --hours weekdays", ics::calendar(&["DTSTART:20270326"]), "write hours like"),
        ("ics", "BEGIN:VCALENDAR\n".repeat(100_000), "limit of 16 levels"),
        ("ics", ics::calendar(&["DTSTART:20270326"; 5_001]), "over the limit of 5,000"),
        ("ics", "X".repeat((4 << 20) + 1), "over the limit of 4 MiB"),
    ];
    for (words, input, cause) in table {
        let refused = import_with(words, &[], &input);
        assert_eq!((refused.status, refused.out.as_str()), (Some(2), ""), "{cause}: {}", refused.err);
        assert_mentions(&refused.err, &[cause]);
    }
}

#[test]
fn status_marks_what_two_tools_scale() {
    let policy = import("kube-green -o policy", &[kube_green::sleep_info("dev", "{}")]).ok();
    let own =
        |key: &str, value: &str| annotated(deployment("api"), json!({ format!("downscaler/{key}"): value }));
    let not_api = "{excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: api}]}";
    let table = [
        (vec![deployment("api"), kube_green::sleep_info("dev", "{}")], "kube-green (SleepInfo dev/nights)"),
        (vec![deployment("api"), kube_green::sleep_info("dev", not_api)], ""),
        (vec![deployment("api"), kube_green::sleep_info("shop", "{}")], ""),
        (vec![deployment("api"), downscaler::namespace("uptime: never")], "a downscaler"),
        (vec![own("exclude", "true"), downscaler::namespace("uptime: never")], ""),
        (vec![own("original-replicas", "3")], "a downscaler"),
        (vec![patched(own("uptime", "never"), json!({ "metadata": { "namespace": "shop" } }))], ""),
    ];
    for (objects, tool) in table {
        for at in ["2027-01-05T12:00:00Z", "2027-01-05T23:00:00Z"] {
            let status = with_policy(&policy, &format!("status --at {at}"), &objects).ok();
            assert_eq!(status.contains("two tools"), !tool.is_empty(), "{status}");
            assert_mentions(&status, &[tool]);
        }
    }
}
