//! affinity-merger against a brute-force scheduler.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};
use wherewhen_shared::json::Document;
use wherewhen_tests::control_plane::objects::{object, patched, workload};
use wherewhen_tests::policy::{admit, admit_by_all, linked};
use wherewhen_tests::{annotation, seeded};

const POLICY: &str = "affinity-merger";
const KEYS: [&str; 2] = ["a", "b"];
const NAMED: [&str; 4] = ["1", "2", "3", "x"];
/// The values that requirements name, and one from each class of values that they do not.
const VALUES: [&str; 10] = ["1", "2", "3", "x", "0", "01", "02", "03", "4", "other"];
const REQUIRED: &str =
    "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms";

/// Its labels, and its name under `metadata.name`.
type Node = Vec<(&'static str, &'static str)>;

fn nodes() -> Vec<Node> {
    let choices = |key: &'static str| VALUES.map(|value| Some((key, value))).into_iter().chain([None]);
    let labels = choices("a").flat_map(|a| choices("b").map(move |b| [a, b]));
    labels
        .flat_map(|[a, b]| {
            ["n1", "n2", "n3"]
                .map(|name| [a, b, Some(("metadata.name", name))].into_iter().flatten().collect())
        })
        .collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn meets(node: &Node, requirement: &Value) -> bool {
    let value = node.iter().find(|(key, _)| requirement["key"] == *key).map(|(_, value)| *value);
    let is_listed = items(&requirement["values"]).any(|listed| listed.as_str() == value);
    let number = |text: Option<&str>| text?.parse::<i64>().ok();
    let numbers = number(value).zip(number(requirement["values"][0].as_str()));
    match requirement["operator"].as_str().unwrap() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers.is_some_and(|(value, bound)| value > bound),
        _ => numbers.is_some_and(|(value, bound)| value < bound),
    }
}

fn has_labels(node: &Node, labels: &Value) -> bool {
    labels.as_object().into_iter().flatten().all(|(key, value)| {
        node.contains(&(KEYS[usize::from(key == "b")], NAMED.iter().find(|named| value == *named).unwrap()))
    })
}

fn fits(node: &Node, spec: &Value) -> bool {
    let matches = |term: &Value| {
        let all: Vec<_> = items(&term["matchExpressions"]).chain(items(&term["matchFields"])).collect();
        !all.is_empty() && all.iter().all(|requirement| meets(node, requirement))
    };
    has_labels(node, &spec["nodeSelector"])
        && spec.pointer(REQUIRED).is_none_or(|terms| items(terms).any(matches))
}

fn satisfies(node: &Node, rule: &Value) -> bool {
    let matches = |entry: &Value| {
        items(&entry["nodeSelector"]["matchExpressions"]).all(|requirement| meets(node, requirement))
    };
    has_labels(node, &rule["nodeSelector"])
        && (items(&rule["loadAffinity"]).count() == 0 || items(&rule["loadAffinity"]).any(matches))
}

fn requirement() -> impl Strategy<Value = Value> + Clone {
    let test = prop_oneof![
        (select(vec!["In", "NotIn"]), subsequence(NAMED.to_vec(), 1..=3))
            .prop_map(|(operator, values)| json!({ "operator": operator, "values": values })),
        select(vec!["Exists", "DoesNotExist"]).prop_map(|operator| json!({ "operator": operator })),
        (select(vec!["Gt", "Lt"]), 0..=3_u8)
            .prop_map(|(operator, bound)| json!({ "operator": operator, "values": [bound.to_string()] })),
    ];
    (select(&KEYS[..]), test).prop_map(|(key, test)| patched(test, json!({ "key": key })))
}

fn labels() -> impl Strategy<Value = Value> {
    prop_oneof![4 => Just(Value::Null), 1 => btree_map(select(&KEYS[..]), select(&NAMED[..]), 1..=1).prop_map(|labels| json!(labels))]
}

fn tolerations() -> impl Strategy<Value = Value> {
    subsequence(vec!["t1", "t2"], 0..=2).prop_map(|keys| {
        json!((!keys.is_empty()).then(|| keys.iter().map(|key| json!({ "key": key })).collect::<Vec<_>>()))
    })
}

fn pod_spec() -> impl Strategy<Value = Value> {
    let field = (select(vec!["In", "NotIn"]), select(vec!["n1", "n2"])).prop_map(
        |(operator, name)| json!({ "key": "metadata.name", "operator": operator, "values": [name] }),
    );
    let term = (vec(requirement(), 0..=2), prop_oneof![3 => Just(Vec::new()), 1 => vec(field, 1..=2)]);
    let term = term.prop_map(|(expressions, fields)| {
        patched(
            json!({}),
            json!({ "matchExpressions": expressions, "matchFields": (!fields.is_empty()).then_some(fields) }),
        )
    });
    (labels(), prop::option::weighted(0.8, vec(term, 0..=3)), tolerations()).prop_map(|(labels, terms, tolerations)| {
        let affinity = terms.map(|terms| json!({ "nodeAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": { "nodeSelectorTerms": terms } } }));
        patched(json!({}), json!({ "nodeSelector": labels, "affinity": affinity, "tolerations": tolerations }))
    })
}

fn settings() -> impl Strategy<Value = Value> {
    let entry = vec(requirement(), 1..=2)
        .prop_map(|requirements| json!({ "nodeSelector": { "matchExpressions": requirements } }));
    let rule = (
        labels(),
        vec(entry.clone(), 0..=3),
        tolerations(),
        vec(entry.prop_map(|entry| patched(entry, json!({ "weight": 5 }))), 0..=1),
    );
    vec(rule, 1..=3).prop_map(|rules| {
        let rule = |((labels, entries, tolerations, preferred), number): (_, u32)| {
            json!({ "name": number, "nodeSelector": labels, "loadAffinity": entries, "tolerations": tolerations, "preferred": preferred })
        };
        json!({ "rules": rules.into_iter().zip(0..).map(rule).collect::<Vec<_>>() })
    })
}

fn daemon_set(spec: &Value) -> Value {
    let mut daemon_set = workload("DaemonSet", "shop", "agent");
    daemon_set["spec"]["template"]["spec"] = spec.clone();
    daemon_set
}

proptest! {
    #![proptest_config(seeded(700))]

    #[test]
    fn a_node_fits_afterwards_if_and_only_if_it_fitted_and_satisfies_every_rule(spec in pod_spec(), settings in settings()) {
        let nodes = nodes();
        let is_valid = (linked(POLICY).check)(Document::parse(settings.to_string()).unwrap().root()).is_ok();
        prop_assert_eq!(is_valid, items(&settings["rules"]).all(|rule| nodes.iter().any(|node| satisfies(node, rule))));

        let allowed: Vec<_> = nodes.iter().filter(|node| fits(node, &spec) && items(&settings["rules"]).all(|rule| satisfies(node, rule))).collect();
        match admit(POLICY, &settings, &object("v1", "Pod", "shop", "web", spec), None, 0) {
            Ok(merged) => {
                prop_assert!(!allowed.is_empty(), "admitted, though no node fits");
                prop_assert_eq!(nodes.iter().filter(|node| fits(node, &merged["spec"])).collect::<Vec<_>>(), allowed);
            }
            Err(refusal) => prop_assert!(allowed.is_empty(), "{refusal}"),
        }
    }

    #[test]
    fn a_daemon_set_shows_only_its_present_rules(spec in pod_spec(), changes in vec(settings(), 1..=3)) {
        let original = daemon_set(&spec);
        let mut stored = original.clone();
        for settings in changes {
            let afresh = admit(POLICY, &settings, &original, None, 0);
            let followed = admit(POLICY, &settings, &stored, Some(&stored), 0);
            prop_assert_eq!(afresh.is_ok(), followed.is_ok());
            if let (Ok(afresh), Ok(followed)) = (afresh, followed) {
                prop_assert_eq!(followed["spec"]["template"]["spec"].pointer(REQUIRED), afresh["spec"]["template"]["spec"].pointer(REQUIRED));
                let applied_again = admit(POLICY, &settings, &original, Some(&followed), 0).unwrap();
                prop_assert_eq!(applied_again, afresh);
                stored = followed;
            }
        }
        prop_assert_eq!(admit(POLICY, &json!({}), &stored, Some(&stored), 0), Ok(original));
    }

    #[test]
    fn installs_compose_on_a_daemon_set_whichever_runs_first(
        spec in pod_spec(),
        order in Just([None, Some("a"), Some("b")]).prop_shuffle(),
        changes in vec((0..3_usize, prop::option::of(settings()), any::<bool>()), 1..=5),
    ) {
        let through = |installs: &[Value; 3], object: &Value, old: &Value| {
            let installs = installs.iter().zip(order).map(|(settings, instance)| patched(settings.clone(), json!({ "instance": instance })));
            admit_by_all(POLICY, &installs.collect::<Vec<_>>(), object, Some(old), 0)
        };
        let (original, nodes, none) = (daemon_set(&spec), nodes(), [json!({}), json!({}), json!({})]);
        let (mut installs, mut stored) = (none.clone(), original.clone());
        for (position, settings, is_replaced) in changes {
            let mut changed = installs.clone();
            changed[position] = settings.unwrap_or(json!({}));
            let rules: Vec<_> = changed.iter().flat_map(|settings| items(&settings["rules"])).collect();
            let allowed: Vec<_> = nodes.iter().filter(|node| fits(node, &spec) && rules.iter().all(|rule| satisfies(node, rule))).collect();
            match through(&changed, if is_replaced { &original } else { &stored }, &stored) {
                Ok(merged) => {
                    prop_assert_eq!(nodes.iter().filter(|node| fits(node, &merged["spec"]["template"]["spec"])).collect::<Vec<_>>(), allowed);
                    prop_assert_eq!(&through(&changed, &merged, &merged).unwrap(), &merged);
                    (installs, stored) = (changed, merged);
                }
                Err(refusal) => prop_assert!(allowed.is_empty(), "{refusal}"),
            }
        }
        prop_assert_eq!(through(&none, &stored, &stored), Ok(original));
    }

    #[test]
    fn an_edit_to_every_term_outlives_the_rules(spec in pod_spec(), settings in settings()) {
        let edit = |daemon_set: &Value| {
            let mut edited = daemon_set.clone();
            for term in edited["spec"]["template"]["spec"].pointer_mut(REQUIRED)?.as_array_mut()? {
                term["matchExpressions"].as_array_mut()?.push(json!({ "key": "mine", "operator": "DoesNotExist" }));
            }
            Some(edited)
        };
        let Ok(merged) = admit(POLICY, &settings, &daemon_set(&spec), None, 0) else { return Ok(()) };
        let Some(edited) = edit(&merged) else { return Ok(()) };
        let restored = admit(POLICY, &json!({}), &edited, Some(&merged), 0).unwrap();
        prop_assert_eq!(annotation(&restored, "affinity-baseline"), None);
        let restored = &restored["spec"]["template"]["spec"];
        prop_assert!(restored.to_string().contains("mine"));
        // No test node has that label, so the edit itself changes nothing, but for an empty term.
        // A list with nothing of ours is taken as the owner's own manifest, and gets no dropped term back.
        let own: Vec<_> = items(spec.pointer(REQUIRED).unwrap_or(&Value::Null)).collect();
        let has_ours = items(merged["spec"]["template"]["spec"].pointer(REQUIRED).unwrap()).any(|term| !own.contains(&term));
        if has_ours && own.iter().all(|term| term["matchExpressions"] != json!([])) {
            prop_assert!(nodes().iter().all(|node| fits(node, restored) == fits(node, &spec)), "{restored}");
        }
    }
}
