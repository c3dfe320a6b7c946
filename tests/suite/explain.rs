//! `explain`, `status`, `forecast`, `suspend` and `resume`, on files.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::{Finished, command, free_port, run};
use wherewhen_tests::{annotation, assert_mentions, built_program, objects_in, yaml};

use crate::cli::{read, wherewhen};

pub const NOON: &str = "--at 2027-01-06T12:00:00Z";

pub fn scaler(settings: Value) -> Value {
    let policy = yaml(
        "{apiVersion: policies.kubewarden.io/v1, kind: ClusterAdmissionPolicy, metadata: {name: scaler},
          spec: {module: scheduled-scaler, mutating: true,
            contextAwareResources: [{apiVersion: @/v1alpha1, kind: ScheduledScaling}, {apiVersion: v1, kind: Namespace}],
            rules: [{apiGroups: [apps, autoscaling, keda.sh], apiVersions: ['*'], operations: [CREATE, UPDATE],
                     resources: [deployments, horizontalpodautoscalers, scaledobjects]}],
            settings: {defaultTimeZone: UTC}}}",
    );
    patched(policy, json!({ "spec": { "settings": settings } }))
}

pub fn daily(name: &str, hour: u32, hours: u32, rest: &str) -> Value {
    let schedule = json!({ "type": "cron", "cronExpression": format!("0 {hour} * * *"), "duration": format!("{hours}h") });
    patched(json!({ "name": name, "schedule": schedule }), yaml(rest))
}

pub fn floor(name: &str, hour: u32, hours: u32, replicas: u32) -> Value {
    let rest = format!(
        "{{targetRefs: {{kind: HorizontalPodAutoscaler, name: web}}, strategy: {{static: {{minimumMinReplicas: {replicas}}}}}}}"
    );
    daily(name, hour, hours, &rest)
}

pub fn nap(hour: u32, hours: u32) -> Value {
    daily("nap", hour, hours, "{namespaces: [shop], strategy: {sleep: {}}}")
}

pub fn web() -> Value {
    let sized = "spec: {replicas: 4, template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 2Gi}}}]}}}";
    patched(workload("Deployment", "shop", "web"), yaml(sized))
}

pub fn on(objects: &[Value], arguments: &str) -> Finished {
    wherewhen(&format!("{arguments} --cluster -"), json!(objects).to_string())
}

pub fn json_of(objects: &[Value], arguments: &str) -> Value {
    serde_json::from_str(&on(objects, &format!("{arguments} -o json")).ok()).unwrap()
}

/// As the policy stores them at noon.
pub fn admitted(policy: &Value, objects: &[Value]) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, policy.to_string()).unwrap();
    objects_in(
        &wherewhen(
            &format!("preview -p {} -f - -o yaml {NOON}", file.path().display()),
            json!(objects).to_string(),
        )
        .ok(),
    )
}

#[test]
fn until_is_when_the_value_changes_and_not_the_next_edge() {
    let rules = [
        floor("day", 9, 8, 20),
        floor("lunch", 11, 2, 10),
        floor("evening", 16, 4, 20),
        floor("late", 19, 3, 5),
    ];
    let objects =
        [scaler(json!({ "rules": rules })), web(), autoscaler("shop", "web"), autoscaler("shop", "other")];
    let explained = json_of(&objects, &format!("explain deploy/web {NOON}"));
    assert_eq!(explained["objects"].as_array().unwrap().len(), 2);
    let hold = &explained["objects"][1]["holds"][1];
    let expected = yaml(
        "{field: minReplicas, value: 20, ownersValue: 2, ending: known, due: '2027-01-06T13:00:00Z',
          until: '2027-01-06T20:00:00Z', then: 5, releasedAt: '2027-01-06T22:00:00Z', rules: null}",
    );
    assert_eq!(patched(hold.clone(), json!({ "rules": null })), patched(json!({}), expected));
    assert_eq!(hold["rules"][0]["name"], "day");
    let standings: Vec<_> = explained["otherRules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| format!("{} {}", rule["rule"], rule["standing"]))
        .collect();
    assert_eq!(standings, [r#""lunch" "outranked""#, r#""evening" "closed""#, r#""late" "closed""#]);
}

#[test]
fn a_record_alone_tells_what_it_can_and_what_is_wrong() {
    let policy = scaler(json!({ "rules": [floor("day", 9, 8, 20)] }));
    let held = admitted(&policy, &[autoscaler("shop", "web")]).remove(0);
    let alone = on(std::slice::from_ref(&held), &format!("explain hpa web {NOON}")).ok();
    assert_mentions(
        &alone,
        &[
            "minReplicas is 20; its owner's value is 2",
            r#"by rule "day""#,
            "at least until Wed 2027-01-06 17:00",
            "no wherewhen policy",
        ],
    );

    let late = [policy.clone(), held.clone()];
    assert_mentions(
        &on(&late, "explain hpa/web --at 2027-01-06T18:00Z").ok(),
        &["overdue since", "1h ago", "it should be 2 by now"],
    );
    assert_mentions(&on(&late, "status --at 2027-01-06T18:00Z").ok(), &["overdue", "minReplicas 20 -> 2"]);

    let damaged = [policy, patched(held, yaml("metadata: {annotations: {@/scaling-baseline: '{\"v\":'}}"))];
    assert_mentions(
        &on(&damaged, &format!("explain hpa/web {NOON}")).ok(),
        &["damaged", "scaling-baseline", "apply the owner's manifest"],
    );
    assert_eq!(json_of(&damaged, &format!("status {NOON}"))["objects"][0]["state"], "damaged");
}

#[test]
fn placement_is_explained_from_the_policies_own_reasons() {
    let table: [(&str, &str, &[&str]); 3] = [
        ("node-pools", "deploy/trainer", &["nodes, by policy", "would be refused now", "pool=gpu"]),
        ("two-regions", "applicationset/checkout", &["would get aws/frankfurt,aws/oregon"]),
        ("spot-nights", "deploy/runners", &["nodes, by policy", r#"rule "spot-at-night" is closed until"#]),
    ];
    for (example, object, fragments) in table {
        let told =
            wherewhen(&format!("explain {object} --cluster examples/{example} --at 2027-03-24T10:00Z"), "")
                .ok();
        assert_mentions(&told, fragments);
    }
}

#[test]
fn status_names_the_rules_that_match_nothing_and_why() {
    let settings =
        yaml("{maximum: {replicas: 50}, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}");
    let object = |name, change: &str| {
        rule(
            "ScheduledScaling",
            "shop",
            name,
            patched(patched(floor("", 20, 1, 9), json!({ "name": null })), yaml(change)),
        )
    };
    let objects = [
        scaler(patched(
            settings,
            json!({ "rules": [patched(floor("far", 1, 1, 9), yaml("namespaces: [other]"))] }),
        )),
        autoscaler("shop", "frontend"),
        object("closed", "targetRefs: {name: frontend}"),
        object("greedy", "strategy: {static: {minimumMinReplicas: 51}}"),
        object("misspelt", "targetRefs: {name: frontned}"),
        object("picky", "{targetRefs: {name: null}, selector: {matchLabels: {a: b}}}"),
        object("unsent", "targetRefs: {kind: StatefulSet}"),
    ];
    let idle = json_of(&objects, &format!("status {NOON}"))["idleRules"].take();
    let mut reasons: Vec<_> = idle
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| [&rule["name"], &rule["reason"]].map(|text| text.as_str().unwrap()))
        .collect();
    reasons.sort_unstable();
    let expected = [
        ["far", "NoSuchObject"],
        ["greedy", "InvalidSpec"],
        ["misspelt", "NoSuchObject"],
        ["picky", "NotSelected"],
        ["unsent", "KindNotSent"],
    ];
    assert_eq!(reasons, expected);
    let table = on(&objects, &format!("status -n shop {NOON}")).ok();
    assert_mentions(&table, &[r#"no HorizontalPodAutoscaler "frontned"; did you mean "frontend"?"#]);
    assert!(!table.contains("far"), "{table}");
}

#[test]
fn a_forecast_counts_what_is_saved_and_added() {
    let lift = daily(
        "lift",
        1,
        1,
        "{targetRefs: {kind: Deployment, name: web}, strategy: {static: {minimumMinReplicas: 6}}}",
    );
    // The owner has 4 pods of half a core, or an HPA from 2 to 5.
    let table = [
        (vec![nap(0, 6)], false, [12.0, 12.0], [0.0, 0.0]),
        (vec![nap(0, 6), lift.clone()], false, [10.0, 10.0], [1.0, 1.0]),
        (vec![nap(0, 6)], true, [6.0, 15.0], [0.0, 0.0]),
        (vec![floor("day", 9, 2, 4)], true, [0.0, 0.0], [0.0, 2.0]),
        (vec![floor("day", 9, 2, 20)], true, [0.0, 0.0], [15.0, 18.0]),
    ];
    for (rules, is_autoscaled, saved, added) in table {
        let mut objects = vec![scaler(json!({ "rules": rules })), web()];
        objects.extend(is_autoscaled.then(|| autoscaler("shop", "web")));
        // Starting inside a window must come to the same over a whole day.
        for start in ["2027-01-06T12:00Z", "2027-01-06T01:30Z", "2027-01-06T10:00Z"] {
            let forecast = json_of(&objects, &format!("forecast --days 1 --at {start}"));
            let hours =
                |side: &str, of: &str| ["least", "most"].map(|end| forecast[side][of][end].as_f64().unwrap());
            assert_eq!(
                [hours("saved", "cpuHours"), hours("added", "cpuHours")],
                [saved, added],
                "{rules:?} {start}"
            );
            assert_eq!(hours("saved", "memoryGibHours"), saved.map(|cores| cores * 4.0));
        }
    }
    let colliding =
        on(&[scaler(json!({ "rules": [nap(0, 6), lift] })), web()], &format!("forecast {NOON}")).ok();
    assert_mentions(
        &colliding,
        &[r#"rule "nap" loses to rule "lift" on Deployment shop/web, first on Thu 2027-01-07 01:00"#],
    );
}

#[test]
fn suspend_goes_to_the_object_that_the_rule_holds() {
    let policy = scaler(json!({ "rules": [floor("day", 9, 8, 20), nap(22, 6)] }));
    let mut objects = admitted(&policy, &[web(), autoscaler("shop", "web")]);
    objects.push(policy);
    let written = objects_in(&on(&objects, &format!("suspend deploy/web --for 2h {NOON}")).ok());
    let [suspended] = written.as_slice() else { panic!("{written:?}") };
    assert_eq!(
        (annotation(suspended, "suspend-until"), &suspended["spec"]["minReplicas"]),
        (Some("2027-01-06T14:00:00Z"), &json!(2))
    );
    assert_eq!(objects_in(&on(&objects, &format!("suspend deploy/web --for 11h {NOON}")).ok()).len(), 2);

    let held = std::mem::replace(&mut objects[1], suspended.clone());
    assert_mentions(
        &on(&objects, &format!("explain deploy/web {NOON}")).ok(),
        &["held off", "wherewhen resume deployment/web -n shop"],
    );
    assert_eq!(objects_in(&on(&objects, &format!("resume deploy/web {NOON}")).ok()), [held]);

    let kinds = |objects: &[Value]| -> Vec<_> {
        objects_in(&on(objects, &format!("suspend -n shop --for 2h {NOON}")).ok())
            .iter()
            .map(|object| object["kind"].clone())
            .collect()
    };
    assert_eq!(kinds(&objects), ["Deployment", "HorizontalPodAutoscaler"]);
    objects[2]["spec"]["settings"]["namespaceOverrides"] = true.into();
    assert_eq!(kinds(&objects), ["Namespace"]);
}

#[test]
fn each_dead_end_names_its_cause_and_the_next_step() {
    let objects = [
        scaler(json!({})),
        web(),
        workload("Deployment", "other", "web"),
        workload("Deployment", "shop", "frontend"),
    ];
    let table: [(&str, &[&str]); 6] = [
        ("explain web", &["KIND/NAME"]),
        ("explain deploymnet/web", &[r#"did you mean "deployment""#]),
        (
            "explain deploy/frontned -n shop",
            &["no Deployment", "in namespace shop", r#"did you mean "frontend""#],
        ),
        ("explain deploy/web", &["in each of other, shop", "-n"]),
        (
            "suspend deploy/frontend --for 2h",
            &["no time rule", "wherewhen explain deployment/frontend -n shop"],
        ),
        ("suspend deploy/frontend --for soon", &["not a duration"]),
    ];
    for (arguments, fragments) in table {
        let finished = on(&objects, arguments);
        assert_eq!((finished.status, finished.out.as_str()), (Some(2), ""), "{arguments}");
        assert_mentions(&finished.err, fragments);
    }
    assert_mentions(
        &wherewhen("check -p -", read("examples/chart-values.yaml")).failed(),
        &["chart values", "helm template"],
    );

    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("config");
    let status = |flags: &[&str]| {
        let mut plugin = command(built_program("kubectl-wherewhen"));
        plugin
            .arg("status")
            .args(flags)
            .current_dir(folder.path())
            .env("KUBECONFIG", &config)
            .env_remove("KUBERNETES_SERVICE_HOST");
        run(&mut plugin, "").failed()
    };
    assert_mentions(&status(&[]), &["found no cluster", "--kubeconfig", "--cluster"]);
    let nowhere = format!(
        "{{current-context: a, contexts: [{{name: a, context: {{cluster: a}}}}], clusters: [{{name: a, cluster: {{server: 'http://127.0.0.1:{}'}}}}]}}",
        free_port()
    );
    std::fs::write(&config, yaml(&nowhere).to_string()).unwrap();
    assert_mentions(&status(&[]), &["cannot reach the cluster at http://127.0.0.1", "--context"]);
    assert_mentions(&status(&["--context", "b"]), &["found no cluster", "context"]);
}

fn scaled_object() -> Value {
    let spec = yaml("{scaleTargetRef: {name: web}, minReplicaCount: 2, triggers: [{type: cron}]}");
    object("keda.sh/v1alpha1", "ScaledObject", "shop", "web", spec)
}

fn reading_workloads(mut policy: Value) -> Value {
    policy["spec"]["contextAwareResources"] =
        yaml("[{apiVersion: apps/v1, kind: Deployment}, {apiVersion: apps/v1, kind: StatefulSet}]");
    policy
}

#[test]
fn a_rule_that_an_autoscaler_defeats_is_said_to_be_ineffective() {
    let only = |kind: &str| patched(nap(11, 2), json!({ "targetRefs": { "kind": kind, "name": "web" } }));
    let table = [
        (vec![nap(11, 2), floor("day", 9, 8, 4)], autoscaler("shop", "web"), Some("the floor has no effect")),
        (vec![only("Deployment")], scaled_object(), Some("KEDA scales it up again")),
        (vec![only("ScaledObject")], scaled_object(), Some("if a trigger fails")),
        (vec![nap(11, 2)], scaled_object(), None),
    ];
    for (rules, autoscaler, caveat) in table {
        let objects = [reading_workloads(scaler(json!({ "rules": rules }))), web(), autoscaler];
        let kind = objects[2]["kind"].as_str().unwrap();
        for arguments in ["status", "explain deploy/web", &format!("explain {kind}/web")] {
            let told = on(&objects, &format!("{arguments} {NOON}")).ok();
            assert_mentions(&told, caveat.as_slice());
            assert!(
                caveat.is_some() || !["warning", "ineffective"].iter().any(|word| told.contains(word)),
                "{told}"
            );
        }
        let forecast = json_of(&objects, "forecast --at 2027-01-06T08:00Z");
        assert_eq!(forecast["warnings"].as_array().unwrap().len(), caveat.iter().len(), "{forecast}");
        assert_mentions(&forecast["warnings"].to_string(), caveat.as_slice());
    }
}

#[test]
fn a_forecast_pauses_a_scaled_object_with_its_workload() {
    let policy = reading_workloads(scaler(json!({ "rules": [nap(19, 12)] })));
    let mut objects = admitted(&policy, &[web(), scaled_object()]);
    objects.push(policy);
    let forecast = json_of(&objects, &format!("forecast --days 2 {NOON}"));
    let times = |kind: &str| -> Vec<_> {
        let changes = forecast["changes"].as_array().unwrap().iter();
        changes.filter(|change| change["object"]["kind"] == kind).map(|change| change["at"].clone()).collect()
    };
    assert_eq!(times("ScaledObject").len(), 4);
    assert_eq!(times("ScaledObject"), times("Deployment"));
}

#[test]
fn a_forecast_warns_once_of_a_job_that_runs_late_each_morning() {
    let mut policy = scaler(json!({ "rules": [nap(19, 12)] }));
    policy["spec"]["rules"] =
        yaml("[{apiGroups: [batch], apiVersions: [v1], resources: [cronjobs], operations: [UPDATE]}]");
    let report = |name, spec| object("batch/v1", "CronJob", "shop", name, yaml(spec));
    let objects = [
        policy,
        report("late", "{schedule: '0 2 * * *'}"),
        report("skipped", "{schedule: '0 2 * * *', startingDeadlineSeconds: 600}"),
        report("daytime", "{schedule: '0 9 * * *'}"),
    ];
    let told = on(&objects, &format!("forecast {NOON}")).ok();
    assert_eq!(told.matches("startingDeadlineSeconds").count(), 1, "{told}");
    assert_mentions(
        &told,
        &["CronJob shop/late: this CronJob will run its job of 2027-01-07T02:00:00Z late"],
    );
}

#[test]
fn explain_gives_the_true_reason_why_sleep_passes_an_object_over() {
    let operated =
        yaml("metadata: {name: broker, ownerReferences: [{kind: Kafka, name: main, controller: true}]}");
    let objects = [
        scaler(json!({ "rules": [nap(11, 2)] })),
        patched(web(), operated),
        workload("DaemonSet", "shop", "agent"),
        workload("StatefulSet", "shop", "db"),
    ];
    let table = [
        ("deploy/broker", r#"it is controlled by Kafka "main""#),
        ("ds/agent", "add {preset: daemonset} to its kinds"),
        ("sts/db", "the policy is not sent statefulsets.apps"),
    ];
    for (object, reason) in table {
        assert_mentions(&on(&objects, &format!("explain {object} {NOON}")).ok(), &[reason]);
    }
}

#[test]
fn with_invalid_settings_in_the_cluster_the_records_still_tell() {
    let mut policy = scaler(json!({ "rules": [nap(11, 2)] }));
    let mut objects = admitted(&policy, &[web()]);
    policy["spec"]["settings"]["rules"][0]["schedule"]["duration"] = "soon".into();
    objects.push(policy);
    for arguments in ["status", "explain deploy/web"] {
        let Finished { status, out, err } = on(&objects, &format!("{arguments} {NOON}"));
        assert_eq!(status, Some(0), "{err}");
        assert_mentions(
            &(out + &err),
            &["asleep", "nap", "policy scaler cannot be run", "schedule.duration"],
        );
    }
}

#[test]
fn check_warns_of_what_sleep_could_harm() {
    let table = [
        ("{kinds: [{apiVersion: batch/v1, kind: Job, suspend: spec.suspend}]}", "kills its running pods"),
        (
            "{kinds: [{apiVersion: a.io/v1, kind: Search, replicas: spec.sets.1.count}]}",
            "spec.sets[name=web].count",
        ),
        (
            "{kinds: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, replicas: spec.instances}]}",
            "{preset: cloudnative-pg}",
        ),
        ("{kinds: [{preset: prometheus}]}", "if the operator of that kind is one of them"),
        ("{}", "add {apiVersion: apps/v1, kind: StatefulSet} to spec.contextAwareResources"),
    ];
    for (settings, warning) in table {
        let policy = scaler(patched(yaml(settings), json!({ "rules": [nap(19, 12)] })));
        assert_mentions(&wherewhen("check -p -", policy.to_string()).ok(), &[warning]);
    }
}

#[test]
fn a_forecast_prices_what_each_namespace_saves_and_says_when_it_simulates_the_past() {
    let objects = [scaler(json!({ "rules": [nap(0, 6)] })), web()];
    let forecast = |flags: &str| on(&objects, &format!("forecast --days 1 {flags}"));
    let past = forecast("--at 2020-01-06T12:00Z -o csv --core-price 0.5 --gib-price 0.25");
    assert_mentions(&past.err, &["through the past"]);
    let table = past.ok();
    let [titles, shop] = table.lines().collect::<Vec<_>>()[..] else { panic!("{table}") };
    let row: Value = titles.split(',').zip(shop.split(',')).collect();
    let cells = [
        "namespace",
        "saved_cpu_hours_least",
        "saved_memory_gib_hours_most",
        "saved_cost_most",
        "added_cost_most",
    ];
    assert_eq!(
        cells.map(|title| row[title].as_str().unwrap()),
        ["shop", "12.000", "48.000", "18.000", "0.000"]
    );

    let future = forecast("--at 2999-01-06T12:00Z --core-price 2");
    assert!(!future.err.contains("through the past"));
    assert!(future.ok().starts_with("The rules save 12 CPU hours and 48 GiB hours of memory, worth 24."));
    assert_mentions(&forecast("--core-price $1").failed(), &["no currency sign"]);
    assert_mentions(&on(&objects, "status -o csv").failed(), &["only forecast"]);
}

#[test]
fn a_suspension_that_would_count_for_nothing_is_not_written() {
    let objects = [scaler(json!({ "rules": [nap(9, 6)], "maximumSuspension": "2h" })), web()];
    let suspend = |duration: &str| on(&objects, &format!("suspend deployment/web --for {duration} {NOON}"));
    assert_mentions(&suspend("2h").ok(), &["replicas: 4"]);
    assert_mentions(&suspend("121m").failed(), &["maximumSuspension", "14:00"]);
}
