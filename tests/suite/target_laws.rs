//! Laws of target-selector and placement-validator.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{object, patched};
use wherewhen_tests::policy::admit;
use wherewhen_tests::{annotation, seeded};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

fn targets() -> impl Strategy<Value = Vec<Value>> {
    let traits = (
        0..3_u8,
        0..3_u8,
        prop::option::of(1..4_u8),
        prop::bool::weighted(0.15),
        prop::bool::weighted(0.85),
        0..2_u8,
    );
    vec(traits, NAMES.len()).prop_map(|traits| {
        let target = |(name, (priority, load, capacity, restricted, ready, tier))| {
            json!({ "name": name, "provider": "p", "priority": priority, "load": load, "capacity": capacity, "restricted": restricted, "ready": ready, "labels": { "tier": tier } })
        };
        NAMES.into_iter().zip(traits).map(target).collect()
    })
}

fn rules() -> impl Strategy<Value = Vec<Value>> {
    let term = prop_oneof![
        Just(json!({ "matchTenant": { "id": "acme" } })),
        select(vec!["web", "db"]).prop_map(|app| json!({ "matchLabel": { "name": "app", "value": app } }))
    ];
    let term = term.prop_recursive(2, 6, 2, |term| {
        prop_oneof![
            term.clone().prop_map(|term| json!({ "not": term })),
            vec(term, 1..3).prop_map(|terms| json!({ "or": terms }))
        ]
    });
    let rule = (0..2_u8, subsequence(vec!["a", "b", "c", "gone"], 1..=2), vec(term, 0..2));
    vec(rule.prop_map(|(priority, names, terms)| json!({ "priority": priority, "selector": terms, "targets": names.iter().map(|name| json!({ "name": name })).collect::<Vec<_>>() })), 0..5)
}

fn shuffled(list: impl Strategy<Value = Vec<Value>>) -> impl Strategy<Value = (Vec<Value>, Vec<Value>)> {
    list.prop_flat_map(|list| (Just(list.clone()), Just(list).prop_shuffle()))
}

fn app(name: impl ToString, spec: Value) -> Value {
    object("example.com/v1", "App", "shop", &name.to_string(), spec)
}

fn assigned(settings: &Value, name: usize) -> String {
    annotation(&admit("target-selector", settings, &app(name, json!({})), None, 0).unwrap(), "target")
        .unwrap()
        .to_owned()
}

fn weighted(strategy: &str, priorities: &[u32]) -> Value {
    json!({ "strategy": strategy, "targets": NAMES.iter().zip(priorities).map(|(name, priority)| json!({ "name": name, "priority": priority })).collect::<Vec<_>>() })
}

#[test]
fn shares_follow_priorities() {
    const OBJECTS: usize = 2_000;
    let table = [
        ("hashed", [1, 3, 6, 0], [0.1, 0.3, 0.6, 0.0]),
        ("hashed", [0; 4], [0.25; 4]),
        ("balanced", [2, 2, 1, 0], [0.5, 0.5, 0.0, 0.0]),
    ];
    for (strategy, priorities, shares) in table {
        let settings = weighted(strategy, &priorities);
        let picks: Vec<_> = (0..OBJECTS).map(|name| assigned(&settings, name)).collect();
        for (name, share) in NAMES.iter().zip(shares) {
            let got = picks.iter().filter(|pick| pick == name).count() as f64 / OBJECTS as f64;
            assert!(
                (got - share).abs() < 0.03 && (got == 0.0) == (share == 0.0),
                "{strategy} {priorities:?}: {name} got {got}"
            );
        }
    }
}

/// A cluster that is rebuilt from Git must get the assignments that it had.
#[test]
fn the_hash_never_changes() {
    let picks: String = (0..24).map(|name| assigned(&weighted("hashed", &[1; 5]), name)).collect();
    assert_eq!(picks, "ccbdddabbbcbedbdbbbdcbca");
}

fn leaf() -> impl Strategy<Value = Value> {
    prop_oneof![
        3 => select(&NAMES[..]).prop_map(|name| json!({ "provider-name": "p", "cluster-name": name })),
        1 => select(vec!["tier", "tier=0", "tier=1"]).prop_map(|label| json!({ "clusterProvider": "p", "clusterLabel": label })),
    ]
}

fn intent() -> impl Strategy<Value = Value> {
    let entry =
        prop_oneof![1 => leaf(), 4 => vec(leaf(), 1..4).prop_map(|leaves| json!({ "anyOf": leaves }))];
    (vec(entry, 1..4), vec(leaf(), 0..3)).prop_map(|(all, any)| json!({ "allOf": all, "anyOf": any }))
}

fn can_pair(clusters: &[&str], groups: &[&BTreeSet<&str>]) -> bool {
    let Some((first, rest)) = clusters.split_first() else { return true };
    (0..groups.len()).any(|taken| {
        groups[taken].contains(first) && can_pair(rest, &[&groups[..taken], &groups[taken + 1..]].concat())
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_order_of_rules_and_targets_never_matters(
        targets in shuffled(targets()), rules in shuffled(rules()), strategy in select(vec!["balanced", "hashed"]), tenant in select(vec!["acme", "other"]), intent in intent(),
    ) {
        let object = app("web", json!({ "tenantId": tenant, "intent": intent }));
        let select = |targets, rules| admit("target-selector", &json!({ "strategy": strategy, "targets": targets, "rules": rules }), &object, None, 0);
        prop_assert_eq!(select(&targets.0, &rules.0), select(&targets.1, &rules.1));
        let place = |targets| admit("placement-validator", &json!({ "record": true, "intentFrom": { "field": "spec.intent" }, "targets": targets }), &object, None, 0);
        prop_assert_eq!(place(&targets.0), place(&targets.1));
    }

    #[test]
    fn removing_a_target_moves_only_its_own_objects(priorities in vec(0..5_u32, 2..=5), removed: prop::sample::Index, name: usize) {
        let all = weighted("hashed", &priorities);
        let mut fewer = all.clone();
        let removed = fewer["targets"].as_array_mut().unwrap().remove(removed.index(priorities.len()));
        let before = assigned(&all, name);
        prop_assert_eq!(assigned(&fewer, name) != before, removed["name"] == before);
    }

    #[test]
    fn whatever_record_writes_passes_the_check(targets in targets(), intents in vec(intent(), 1..4)) {
        let checking = json!({ "intentFrom": { "field": "spec.intent" }, "targets": targets });
        let recording = patched(checking.clone(), json!({ "record": true }));
        let mut stored: Option<Value> = None;
        for intent in intents {
            let object = patched(stored.clone().unwrap_or(app("web", json!({}))), json!({ "spec": { "intent": intent } }));
            if let Ok(recorded) = admit("placement-validator", &recording, &object, stored.as_ref(), 0) {
                prop_assert!(annotation(&recorded, "clusters").is_some());
                prop_assert_eq!(admit("placement-validator", &checking, &recorded, stored.as_ref(), 0), Ok(recorded.clone()));
                stored = Some(recorded);
            }
        }
    }

    #[test]
    fn the_check_agrees_with_trying_every_pairing(
        mandatory in subsequence(NAMES.to_vec(), 0..=1), groups in vec(subsequence(NAMES.to_vec(), 1..=3), 1..=5), chosen in subsequence(NAMES.to_vec(), 1..=5),
    ) {
        let leaves = |names: &Vec<&str>| names.iter().map(|name| json!({ "provider-name": "p", "cluster-name": name })).collect::<Vec<_>>();
        let entries = [leaves(&mandatory), groups.iter().map(|names| json!({ "anyOf": leaves(names) })).collect()].concat();
        let settings = json!({ "intentFrom": { "field": "spec.intent" }, "chosenFrom": { "field": "spec.chosen" }, "targets": NAMES.map(|name| json!({ "name": name, "provider": "p" })) });
        let verdict = admit("placement-validator", &settings, &app("web", json!({ "intent": { "allOf": entries }, "chosen": chosen })), None, 0);

        let groups: Vec<BTreeSet<_>> = groups.into_iter().map(BTreeSet::from_iter).collect();
        let optional: Vec<_> = chosen.iter().copied().filter(|name| !mandatory.contains(name)).collect();
        let is_covered = mandatory.iter().all(|name| chosen.contains(name)) && groups.iter().all(|group| chosen.iter().any(|name| group.contains(name)));
        prop_assert_eq!(verdict.is_ok(), is_covered && can_pair(&optional, &groups.iter().collect::<Vec<_>>()), "{:?}", verdict);
    }
}
