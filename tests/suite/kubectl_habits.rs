//! What people bring to the CLI from kubectl, and from their repositories.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::{annotation, assert_mentions, objects_in, yaml};

use crate::cli::{read, wherewhen};
use crate::explain::{NOON, admitted, floor, json_of, nap, on, scaler, web};

fn napping() -> Value {
    scaler(json!({ "rules": [nap(11, 2)] }))
}

fn labelled(name: &str, team: &str) -> Value {
    patched(workload("Deployment", "shop", name), json!({ "metadata": { "labels": { "team": team } } }))
}

#[test]
fn a_folder_may_hold_a_chart_and_values_but_not_half_a_manifest() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("templates")).unwrap();
    write("Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
    write("values.yaml", "replicas: 3\n");
    write("templates/web.yaml", "{{- if .Values.replicas }}\nkind: Deployment\n{{- end }}\n");
    write("all.json", &json!([napping(), web()]).to_string());
    let status = |path: &str| wherewhen(&format!("status {NOON} -f {}/{path}", folder.path().display()), "");

    let shown = status("");
    assert_mentions(&shown.err, &["Chart.yaml", "values.yaml", "templates is skipped"]);
    assert_mentions(&shown.ok(), &["Deployment/web"]);
    assert_mentions(&status("values.yaml").failed(), &["values.yaml"]);
    write("half.yaml", "kind: Deployment\nmetadata: {name: half}\n");
    assert_mentions(&status("").failed(), &["half.yaml", "apiVersion"]);
}

#[test]
fn a_field_of_the_wrong_type_is_refused_as_the_api_server_would() {
    let table = [
        ("{spec: {replicas: '4'}}", "spec.replicas"),
        ("{spec: {replicas: 2.5}}", "spec.replicas"),
        ("{kind: deployment}", r#"no kind "deployment""#),
        ("{spec: {paused: 'true'}}", "spec.paused"),
        ("{metadata: {labels: {version: 2}}}", "metadata.labels.version"),
        ("{spec: {template: {spec: {containers: [{name: a, env: [{name: A, value: 1}]}]}}}}", "env[0].value"),
    ];
    for (change, field) in table {
        let manifest = patched(patched(web(), yaml("metadata: {namespace: sandbox}")), yaml(change));
        let shown = wherewhen("preview -p examples/dev-nights/policy.yaml -f -", manifest.to_string());
        assert_eq!(shown.status, Some(1), "{change}");
        assert_mentions(&shown.out, &["rejected", "API server", field]);
        assert_mentions(&on(&[napping(), manifest], &format!("status {NOON}")).err, &[field]);
    }
}

#[test]
fn a_whole_number_with_a_point_is_an_integer_as_kubectl_sends_it() {
    let objects = [napping(), patched(web(), json!({ "spec": { "replicas": 3.0 } }))];
    assert_mentions(&on(&objects, &format!("status {NOON}")).ok(), &["replicas 0 (owner: 3)"]);
}

#[test]
fn a_rollout_counts_the_template_of_the_deployment_that_it_names() {
    let rule = yaml(
        "{apiGroups: [argoproj.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [rollouts]}",
    );
    let policy = patched(napping(), json!({ "spec": { "rules": [rule] } }));
    let rollout = yaml(
        "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {namespace: shop, name: canary},
          spec: {replicas: 6, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}",
    );
    let template = patched(web(), yaml("spec: {replicas: 0}"));
    let forecast = "forecast --days 1 --at 2027-01-06T00:00:00Z";
    // Six replicas of half a core, for two hours.
    assert_mentions(&on(&[policy.clone(), rollout.clone(), template], forecast).ok(), &["save 6 CPU hours"]);
    assert_eq!(json_of(&[policy, rollout], forecast)["withoutTemplate"], 1);
}

#[test]
fn an_object_from_before_target_selector_has_no_target() {
    let objects = objects_in(&read("examples/tenant-pools/policy.yaml"));
    let manifests = objects_in(&read("examples/tenant-pools/manifests.yaml"));
    let name = name_of(&manifests[0]).to_owned();
    let told = on(&[objects, manifests].concat(), &format!("explain namespace/{name} {NOON}")).ok();
    assert_mentions(&told, &["it has no target", "a new one would get"]);
    assert!(!told.contains("assigned target"), "{told}");
}

#[test]
fn a_check_of_the_status_fails_on_what_needs_a_person() {
    let policy = scaler(json!({ "rules": [floor("day", 9, 8, 20)] }));
    let held = admitted(&policy, &[autoscaler("shop", "web")]).remove(0);
    let objects = [policy, namespace("shop"), held];
    let table = [
        (NOON, 0, "held"),
        ("--at 2027-01-06T17:00:30Z", 0, "nothing is held"),
        ("--at 2027-01-06T18:00:00Z", 1, "overdue"),
        ("-n shpo", 1, "shpo"),
    ];
    for (flags, status, word) in table {
        assert_mentions(&on(&objects, &format!("status {flags}")).ok(), &[word]);
        let checked = on(&objects, &format!("status --check {flags}"));
        assert_eq!((checked.status, checked.err.contains(word)), (Some(status), status == 1), "{checked:?}");
    }
}

#[test]
fn a_policy_in_monitor_mode_says_what_it_would_do() {
    let objects = [patched(napping(), yaml("spec: {mode: monitor}")), web()];
    for at in [NOON, "--at 2027-01-06T08:00:00Z"] {
        for command in ["status", "explain deploy/web"] {
            assert_mentions(
                &on(&objects, &format!("{command} {at}")).ok(),
                &["monitor mode", "replicas 4 -> 0"],
            );
        }
        assert_eq!(json_of(&objects, &format!("status {at}"))["objects"][0]["state"], "monitored");
    }
}

#[test]
fn a_label_selector_picks_the_objects() {
    let stored = admitted(&napping(), &[labelled("api", "red"), labelled("db", "blue"), web()]);
    let objects = [vec![napping()], stored].concat();
    let table: [(&str, &[&str]); 6] = [
        ("team=red", &["api"]),
        ("team==red", &["api"]),
        ("team!=red", &["db", "web"]),
        ("team", &["api", "db"]),
        ("!team", &["web"]),
        ("team,team!=blue", &["api"]),
    ];
    for (selector, expected) in table {
        let status = json_of(&objects, &format!("status {NOON} -l {selector}"));
        let rows = status["objects"].as_array().unwrap().iter();
        assert_eq!(rows.map(|row| &row["object"]["name"]).collect::<Vec<_>>(), expected, "{selector}");
    }
    assert_mentions(&on(&objects, "status -l team=(red").failed(), &["team=(red"]);
    let suspended = on(&objects, &format!("suspend -n shop -l team=red --for 1h {NOON}")).ok();
    assert!(suspended.contains("api") && !suspended.contains("name: db"), "{suspended}");
}

#[test]
fn yaml_output_holds_what_json_output_does() {
    let objects = [napping(), web()];
    for command in ["status", "explain deploy/web", "forecast --days 1"] {
        let command = format!("{command} {NOON}");
        assert_eq!(yaml(&on(&objects, &format!("{command} -o yaml")).ok()), json_of(&objects, &command));
    }
    let [as_yaml, as_json] = ["yaml", "json"].map(|format| {
        wherewhen(&format!("timeline -p - --from 2027-01-06 -o {format}"), napping().to_string()).ok()
    });
    assert_ne!(as_yaml, as_json);
    assert_eq!(yaml(&as_yaml), yaml(&as_json));
}

#[test]
fn a_suspension_may_name_its_end() {
    let objects = [vec![napping()], admitted(&napping(), &[web()])].concat();
    let suspend = |flags: &str| on(&objects, &format!("suspend deploy/web -n shop {NOON} {flags}"));
    for flags in ["--until 2027-01-06T14:00+01:00", "--until 2027-01-06T14:00 --zone Europe/Berlin"] {
        let changed = objects_in(&suspend(flags).ok());
        assert_eq!(annotation(&changed[0], "suspend-until"), Some("2027-01-06T13:00:00Z"), "{flags}");
    }
    assert_mentions(&suspend("--until 2027-01-06T11:00Z").failed(), &["--until", "has passed"]);
    assert_mentions(&suspend("--until 2027-01-06T13:00Z --for 1h").failed(), &["--until", "--for"]);
}

#[test]
fn a_cron_line_with_both_day_fields_gets_a_warning() {
    for (line, warns) in [("0 22 8-14 * TUE", true), ("0 22 * * TUE", false), ("0 22 8-14 * *", false)] {
        let rule = patched(nap(11, 2), json!({ "schedule": { "cronExpression": line } }));
        let checked = wherewhen("check -p -", scaler(json!({ "rules": [rule] })).to_string()).ok();
        let is_warned = checked.contains("rules[0].schedule.cronExpression") && checked.contains("2nd Tue");
        assert_eq!(is_warned, warns, "{line}: {checked}");
    }
}
