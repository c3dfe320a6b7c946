//! What the CLI says of freezes, and what the chart makes of one.

use serde_json::{Value, json};
use wherewhen_tests::chart::{of_kind, render, template};
use wherewhen_tests::control_plane::objects::{namespace, patched, workload};
use wherewhen_tests::process::Finished;
use wherewhen_tests::{annotation, assert_mentions, objects_in, yaml};

use crate::cli::wherewhen;

const VALUES: &str = "
policies:
  change-freeze:
    enabled: true
    settings:
      rules:
        - name: sale
          namespaceSelector: {matchLabels: {env: prod}}
          schedule: {type: time, startAt: '2027-11-25 00:00', finishAt: '2027-11-30 00:00', timeZone: Europe/Berlin}
          message: Ask in the release channel.
          targetResources: [deployments, configmaps]
      exempt: {serviceAccounts: [ops/operator]}
      unfreeze: {groups: [on-call]}
  scheduled-scaler:
    enabled: true
    settings:
      rules:
        - name: peak
          schedule: {hours: 18:00-20:00 Europe/Berlin}
          targetRefs: {kind: Deployment, name: web}
          strategy: {static: {minAllocatedResources: {memory: 2Gi}}}";
const BEFORE: &str = "--at 2027-11-24T23:45+01:00";
const DURING: &str = "--at 2027-11-26T12:00+01:00";

fn cluster() -> String {
    let production = |name: &str| patched(namespace(name), yaml("metadata: {labels: {env: prod}}"));
    let lifted = yaml(
        "metadata: {annotations: {@/unfreeze-until: '2027-11-26T12:00:00Z', @/unfreeze-reason: checkout is down}}",
    );
    let objects = [
        production("shop"),
        patched(production("bank"), lifted.clone()),
        namespace("dev"),
        workload("Deployment", "shop", "web"),
        patched(workload("Deployment", "shop", "fixed"), lifted),
        workload("DaemonSet", "shop", "agent"),
    ];
    objects.iter().fold(template(&yaml(VALUES)).ok(), |all, object| format!("{all}\n---\n{object}"))
}

fn on(cluster: &str, arguments: &str) -> Finished {
    wherewhen(&format!("{arguments} -f -"), cluster)
}

#[test]
fn frozen_fails_while_a_deploy_would_be_refused() {
    let cluster = cluster();
    let table = [
        (
            "-n shop",
            DURING,
            1,
            "Namespace shop is frozen until Tue 2027-11-30 00:00 Europe/Berlin, in 3d12h, by rule \"sale\"",
        ),
        ("-n shop deployment/web", DURING, 1, "Ask in the release channel."),
        ("-n shop daemonset/agent", DURING, 0, "DaemonSet shop/agent is not frozen"),
        ("-n dev", DURING, 0, "is not frozen"),
        ("-n shop", BEFORE, 0, "is not frozen"),
        ("-n shop --within 10m", BEFORE, 0, "is not frozen"),
        ("-n shop --within 15m", BEFORE, 1, "is frozen from Thu 2027-11-25 00:00 until"),
        ("-n bank", DURING, 0, "unfrozen until Fri 2027-11-26 13:00 Europe/Berlin, in 1h: checkout is down"),
        ("-n shop deployment/fixed --within 30m", DURING, 0, "checkout is down"),
        ("-n bank --within 2h -o json", DURING, 1, "\"isFrozen\": true"),
    ];
    for (arguments, at, status, fragment) in table {
        let answer = on(&cluster, &format!("frozen {arguments} {at}"));
        assert_eq!(answer.status, Some(status), "{arguments}: {answer:?}");
        assert_mentions(&answer.out, &[fragment]);
    }
    let unknown = on(&namespace("shop").to_string(), "frozen -n shop");
    assert_eq!(unknown.status, Some(2));
    assert_mentions(&unknown.err, &["cannot tell whether deploys are frozen"]);
}

#[test]
fn the_other_commands_know_freezes_and_the_waker_passes_them() {
    let cluster = cluster();
    let shown = |command: &str| on(&cluster, &format!("{command} {DURING}")).ok();
    assert_mentions(
        &shown("explain deployment/web"),
        &["changes are frozen until Tue 2027-11-30", "memory 1Gi -> 2Gi"],
    );
    let status: Value = serde_json::from_str(&shown("status -A -o json")).unwrap();
    let frozen =
        status["frozen"].as_array().unwrap().iter().map(|row| (&row["namespace"], row["unfrozen"].is_null()));
    assert!(frozen.eq([(&json!("bank"), false), (&json!("shop"), true)]), "{status}");
    assert_mentions(&shown("status -n shop"), &["Namespace/shop  frozen  sale"]);
    let forecast = on(&cluster, "forecast -A --at 2027-11-20").ok();
    assert_mentions(&forecast, &["bank, shop: frozen from Thu 2027-11-25 00:00 until Tue 2027-11-30 00:00"]);
    assert!(!forecast.contains("Refused"), "{forecast}");
    assert_mentions(
        &wherewhen("timeline -p - --from 2027-11-24", &cluster).ok(),
        &["A sale: From Thursday, November 25"],
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &cluster).unwrap();
    let preview = |object: Value| {
        wherewhen(
            &format!("preview -p {0} --cluster {0} -f - {DURING}", file.path().display()),
            object.to_string(),
        )
    };
    let web = workload("Deployment", "shop", "web");
    let changed = preview(patched(web.clone(), json!({ "spec": { "minReadySeconds": 5 } })));
    assert_eq!(changed.status, Some(1));
    assert_mentions(&changed.out, &["the freeze \"sale\" forbids changing"]);
    preview(patched(web, json!({ "spec": { "replicas": 5 } }))).ok();
}

#[test]
fn unfreeze_writes_both_annotations_where_a_freeze_could_heed_them() {
    let cluster = cluster();
    let written = on(&cluster, &format!("unfreeze -n shop --for 1h --reason no:yaml#here {DURING}")).ok();
    let namespace = &objects_in(&written)[0];
    let annotations = ["unfreeze-until", "unfreeze-reason"].map(|key| annotation(namespace, key));
    assert_eq!(annotations, [Some("2027-11-26T12:00:00Z"), Some("no:yaml#here")]);
    let unsent = on(&cluster, "unfreeze -n shop daemonset/agent --for 1h --reason x").failed();
    assert_mentions(&unsent, &["nothing to unfreeze"]);
}

#[test]
fn the_chart_sends_deletes_and_namespaces_exempts_its_own_accounts_and_drains_no_freeze() {
    let objects = render(&patched(yaml(VALUES), json!({ "drain": true })));
    let spec = &of_kind(&objects, "ClusterAdmissionPolicy").last().unwrap()["spec"];
    assert_eq!((&spec["mutating"], &spec["failurePolicy"]), (&json!(false), &json!("Fail")));
    let sent: Value = spec["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| json!([rule["resources"][0], rule["operations"]]))
        .collect();
    let wanted = "[[configmaps, [CREATE, UPDATE, DELETE]], [deployments, [CREATE, UPDATE, DELETE]], [namespaces, [CREATE, UPDATE]]]";
    assert_eq!(sent, yaml(wanted));
    let accounts = json!(["ops/operator", "wherewhen/wherewhen-waker", "wherewhen/wherewhen-hooks"]);
    assert_eq!(spec["settings"]["exempt"]["serviceAccounts"], accounts);
    assert_eq!(spec["settings"]["rules"][0]["name"], "sale");
}
