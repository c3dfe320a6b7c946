//! `forecast` against sending each object through the policy every half hour, whatever its due time says.

use clap::Parser;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wherewhen::Cli;
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::schedule::instant::{format_utc, parse_now};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::policy::{Outage, decode, linked, payload, request};
use wherewhen_tests::{seeded, yaml};

use crate::explain::scaler;

const DAYS: i64 = 3;
const STEP: i64 = 1800;
/// Each as the forecast names it, and where it is.
const FIELDS: [(&str, &str); 4] = [
    ("spec.maxReplicas", "/spec/maxReplicas"),
    ("spec.minReplicas", "/spec/minReplicas"),
    ("spec.replicas", "/spec/replicas"),
    (
        "spec.template.spec.containers[app].resources.requests.cpu",
        "/spec/template/spec/containers/0/resources/requests/cpu",
    ),
];

fn any_rule() -> impl Strategy<Value = Value> {
    let start =
        (select(vec![0, 30]), select(vec!["2", "7", "19", "*/6"]), select(vec!["*", "MON-FRI", "SUN"]));
    let effect = select(vec![
        "{strategy: {sleep: {}}}",
        "{targetRefs: {kind: Deployment}, strategy: {ceiling: {replicas: 2}}}",
        "{targetRefs: {kind: Deployment}, strategy: {static: {minimumMinReplicas: 6}}}",
        "{targetRefs: {kind: Deployment}, strategy: {static: {minAllocatedResources: {cpu: 2}}}}",
        "{targetRefs: {kind: HorizontalPodAutoscaler}, strategy: {static: {minimumMinReplicas: 4}}}",
        "{targetRefs: {kind: HorizontalPodAutoscaler}, strategy: {static: {minimumMinReplicas: 20}}}",
        "{targetRefs: {kind: HorizontalPodAutoscaler}, strategy: {ceiling: {replicas: 3}}}",
    ]);
    (start, 1..60_i64, any::<bool>(), effect).prop_map(|((minute, hour, day), halves, outside, effect)| {
        let schedule = json!({
            "type": "cron", "cronExpression": format!("{minute} {hour} * * {day}"), "duration": format!("{}m", halves * 30),
            "outside": outside, "timeZone": "Europe/Berlin",
        });
        patched(yaml(effect), json!({ "namespaces": ["shop"], "selector": {}, "schedule": schedule }))
    })
}

fn scanned(settings: &Value, mut object: Value, start: i64) -> Vec<Value> {
    let mut changes = Vec::new();
    for now in (start..start + DAYS * DAY).step_by(STEP as usize) {
        let sent = payload(settings, &request(&object, Some(&object)));
        let Some(next) = decode(&(linked("scheduled-scaler").validate)(&sent, &Outage, now)).mutated_object
        else {
            continue;
        };
        let fields: Vec<_> = FIELDS
            .iter()
            .filter(|(_, at)| object.pointer(at) != next.pointer(at))
            .map(|(field, at)| json!({ "field": field, "from": object.pointer(at), "to": next.pointer(at) }))
            .collect();
        if !fields.is_empty() {
            changes.push(json!([format_utc(now), object["kind"], fields]));
        }
        object = next;
    }
    changes
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_forecast_lists_every_change_and_no_other(mut rules in vec(any_rule(), 1..5), offset in 0..96_i64, suspended in 0..48_i64) {
        // The clocks go forward on the 28th.
        let start = parse_now("2027-03-26T00:00:00Z").unwrap() + offset * STEP;
        rules.iter_mut().zip(0..).for_each(|(rule, number)| rule["name"] = format!("rule-{number}").into());
        let policy = scaler(json!({ "rules": rules }));
        let own = json!({
            "metadata": { "annotations": { "wherewhen.policy/suspend-until": format_utc(start + (suspended - 24) * STEP) } },
            "spec": { "replicas": 4, "template": { "spec": { "containers": [{ "name": "app" }] } } },
        });
        let objects = [patched(workload("Deployment", "shop", "web"), own), autoscaler("shop", "web")];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, json!([policy, objects]).to_string()).unwrap();

        let line = format!("wherewhen forecast -o json --days {DAYS} --at {} --cluster {}", format_utc(start), file.path().display());
        let mut out = Vec::new();
        wherewhen::run(&Cli::parse_from(line.split(' ')), &mut out, &mut Vec::new()).unwrap();
        let forecast: Value = serde_json::from_slice(&out).unwrap();
        let listed: Vec<_> = forecast["changes"].as_array().unwrap().iter().map(|change| json!([change["at"], change["object"]["kind"], change["fields"]])).collect();

        let mut expected = objects.map(|object| scanned(&policy["spec"]["settings"], object, start)).concat();
        expected.sort_by_key(|change| change[0].to_string());
        prop_assert_eq!(listed, expected);
    }
}
