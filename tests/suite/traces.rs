//! A decision says which rules applied, and why the others did not.

use serde_json::{Value, json};
use wherewhen_linked::Known;
use wherewhen_shared::kubernetes::cluster::Snapshot;
use wherewhen_shared::schedule::instant::parse_now;
use wherewhen_tests::control_plane::objects::{
    autoscaler, autoscaler_floor, namespace, object, patched, rule, window,
};
use wherewhen_tests::policy::{decode, payload, request};
use wherewhen_tests::yaml;

const NOW: i64 = 1_800_000_000;

/// It also holds the reasons to the audit line.
fn trace(policy: &str, settings: &Value, object: &Value, cluster: &[Value]) -> Value {
    let (known, cluster) = (Known::for_module(policy).unwrap(), cluster.iter().collect::<Snapshot>());
    let payload = payload(settings, &request(object, None));
    let (_, trace) = (known.validate_with_trace)(&payload, &cluster, NOW);
    let words: Vec<_> = trace.reasons.iter().map(|reason| reason.text.as_str()).collect();
    let audit = decode(&(known.linked.validate)(&payload, &cluster, NOW)).audit_annotations.unwrap();
    assert_eq!(audit["decision"], words.join("; "));
    json!(trace)
}

fn standings(trace: &Value) -> Vec<String> {
    let line = |rule: &Value| format!("{} {}", rule["rule"], rule["standing"]).replace('"', "");
    trace["rules"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_time_rule_has_the_first_thing_that_kept_it_off() {
    let open = autoscaler_floor(window(NOW - 60, NOW + 60));
    let named =
        |name: &str, changes: &str| patched(patched(open.clone(), yaml(changes)), json!({ "name": name }));
    let rules = [
        named("open", "{}"),
        named("elsewhere", "namespaces: [other]"),
        named("labelled", "selector: {matchLabels: {app: api}}"),
        named("tenants", "namespaceSelector: {matchLabels: {tenant: a}}"),
        named("api", "targetRefs: {name: api}"),
        named("off", "suspend: true"),
        named("later", &json!({ "schedule": window(NOW + 30, NOW + 90) }).to_string()),
    ];
    let settings = json!({
        "rules": rules,
        "maximum": { "replicas": 20 },
        "rulesFrom": { "apiVersion": "wherewhen.policy/v1alpha1", "kind": "ScheduledScaling" },
    });
    let greedy = patched(open.clone(), yaml("strategy: {static: {minimumMinReplicas: 21}}"));
    let cluster = [namespace("shop"), rule("ScheduledScaling", "shop", "greedy", greedy)];
    let found = trace("scheduled-scaler", &settings, &autoscaler("shop", "web"), &cluster);
    let expected = [
        "open applied",
        "elsewhere otherNamespace",
        "labelled selectorMisses",
        "tenants namespaceSelectorMisses",
        "api otherObject",
        "off suspended",
        "later closed",
        "greedy invalid",
    ];
    assert_eq!(standings(&found), expected);
    assert_eq!([&found["rules"][0]["until"], &found["rules"][6]["opens"]], [NOW + 60, NOW + 30]);
    assert_eq!(found["reasons"][0]["floors"], yaml("[{field: minReplicas, atLeast: '20', rule: open}]"));

    let until = "2030-01-01T00:00:00Z";
    let opted_out = patched(
        autoscaler("shop", "web"),
        yaml(&format!("metadata: {{annotations: {{@/suspend-until: '{until}'}}}}")),
    );
    let found = trace("scheduled-scaler", &settings, &opted_out, &cluster);
    assert_eq!(
        found["rules"][0],
        json!({ "rule": "open", "isObject": false, "standing": "optedOut", "until": parse_now(until).unwrap() })
    );
}

#[test]
fn a_rule_that_loses_is_outranked() {
    let claim = |name: &str, priority: u32| json!({ "name": name, "priority": priority, "schedule": window(NOW - 60, NOW + 60), "annotations": { "mode": name } });
    let pod = object("v1", "Pod", "shop", "web", json!({}));
    let found =
        trace("time-window-annotator", &json!({ "rules": [claim("low", 1), claim("high", 2)] }), &pod, &[]);
    assert_eq!(standings(&found), ["low outranked", "high applied"]);

    let settings = yaml(
        "targets: [{name: a}, {name: b}]
rules:
  - {targets: [{name: a}]}
  - {name: top, priority: 1, targets: [{name: b}]}
  - {name: acme, priority: 2, targets: [{name: a}], selector: [{matchTenant: {id: acme}}]}",
    );
    let found = trace("target-selector", &settings, &pod, &[]);
    assert_eq!(standings(&found), ["rules[0] outranked", "top applied", "acme selectorMisses"]);
    assert_eq!([&found["reasons"][0]["reason"], &found["reasons"][0]["target"]], ["assigned", "b"]);
}

#[test]
fn rules_without_a_schedule_are_traced_too() {
    let pod = object("v1", "Pod", "shop", "web", json!({}));
    let settings = yaml("rules: [{name: pool, nodeSelector: {pool: a}}, {name: other, namespaces: [other]}]");
    assert_eq!(
        standings(&trace("affinity-merger", &settings, &pod, &[])),
        ["pool applied", "other otherNamespace"]
    );

    let settings = yaml(
        "{record: true, targets: [{name: a, provider: p}], constraints: [{name: eu, namespaces: [eu]}]}",
    );
    let placed = patched(
        pod,
        yaml("metadata: {annotations: {@/intent: 'anyOf: [{provider-name: p, cluster-name: a}]'}}"),
    );
    let found = trace("placement-validator", &settings, &placed, &[]);
    assert_eq!(
        (standings(&found), &found["reasons"][0]["clusters"]),
        (vec!["eu otherNamespace".to_owned()], &json!(["p/a"]))
    );
}
