//! Ten times any list costs at most 15 times the instructions. The lists are in `tests/growth.yaml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use wherewhen_host::Metered;
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::{cluster, decode, module_path, payload, request};
use wherewhen_tests::{chart, yaml};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shape {
    settings: Value,
    object: Value,
    #[serde(default)]
    cluster: Value,
    /// An edit to the admitted object, which is then sent again.
    #[serde(default)]
    then: Option<Value>,
    /// The smaller of the two lengths.
    from: Option<usize>,
    /// Whether the policy refuses it at both lengths.
    #[serde(default)]
    refused: bool,
}

/// `[{MANY: ITEM}]` is so many items, and `{MANY: MAP}` so many members. `#` counts.
/// `{JSON: VALUE}` is that as text, and `{JOIN: LIST}` its texts in a row.
fn grown(template: &Value, length: usize) -> Value {
    let copies = |item: &Value| {
        let text = item.to_string();
        (0..length).map(move |number| {
            serde_json::from_str::<Value>(&text.replace('#', &number.to_string())).unwrap()
        })
    };
    match template {
        Value::Array(items) => {
            let each = |item: &Value| {
                item.get("MANY").map_or_else(|| vec![grown(item, length)], |many| copies(many).collect())
            };
            items.iter().flat_map(each).collect()
        }
        Value::Object(members) if members.contains_key("JSON") => {
            grown(&members["JSON"], length).to_string().into()
        }
        Value::Object(members) if members.contains_key("JOIN") => {
            chart::strings(&grown(&members["JOIN"], length)).concat().into()
        }
        Value::Object(members) => {
            let mut all = Map::new();
            for (key, value) in members {
                match key.as_str() {
                    "MANY" => all.extend(copies(value).flat_map(|copy| copy.as_object().cloned().unwrap())),
                    _ => drop(all.insert(key.clone(), grown(value, length))),
                }
            }
            all.into()
        }
        scalar => scalar.clone(),
    }
}

fn complete(object: Value) -> Value {
    let is_apps = matches!(object["kind"].as_str(), Some("Deployment" | "DaemonSet" | "StatefulSet"));
    let usual = json!({ "apiVersion": if is_apps { "apps/v1" } else { "v1" }, "metadata": { "name": "web", "namespace": "shop" } });
    patched(usual, object)
}

/// The instructions for a CREATE and an UPDATE, and what refused either.
fn cost(module: &Metered, shape: &Shape, length: usize) -> (u64, Option<String>) {
    let others: Vec<_> =
        grown(&shape.cluster, length).as_array().into_iter().flatten().cloned().map(complete).collect();
    let (settings, sent, others) =
        (grown(&shape.settings, length), complete(grown(&shape.object, length)), cluster(&others));
    let send = |object: &Value, old| {
        let (answer, fuel) =
            module.validate(&payload(&settings, &request(object, old)), others.clone()).unwrap();
        (decode(&answer), fuel)
    };
    let (created, first) = send(&sent, None);
    let stored = created.mutated_object.unwrap_or(sent);
    let edited = patched(stored.clone(), shape.then.as_ref().map_or(json!({}), |edit| grown(edit, length)));
    let (updated, second) = send(&edited, Some(&stored));
    (first + second, created.message.or(updated.message))
}

fn assert_linear(policy: &str) {
    let mut table = yaml(include_str!("../growth.yaml"));
    let shapes: BTreeMap<String, Shape> = serde_json::from_value(table[policy].take()).unwrap();
    let (module, mut faults) = (Metered::load(&module_path(policy)).unwrap(), Vec::new());
    for (name, shape) in shapes {
        let length = shape.from.unwrap_or(100);
        let ((small, refusal), (large, large_refusal)) =
            (cost(&module, &shape, length), cost(&module, &shape, 10 * length));
        let ratio = large as f64 / small as f64;
        println!("{policy}: {name}: {ratio:.1} times, to {} million", large / 1_000_000);
        let is_refused_rightly = refusal.is_some() == shape.refused
            && large_refusal.as_ref().is_none_or(|message| shape.refused || message.contains("limit"));
        if ratio > 15.0 || !is_refused_rightly {
            faults.push(format!("{name}: {ratio:.1} times; {:?}", refusal.or(large_refusal)));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn affinity_merger() {
    assert_linear("affinity-merger");
}

#[test]
fn placement_validator() {
    assert_linear("placement-validator");
}

#[test]
fn scheduled_scaler() {
    assert_linear("scheduled-scaler");
}

#[test]
fn target_selector() {
    assert_linear("target-selector");
}

#[test]
fn time_window_annotator() {
    assert_linear("time-window-annotator");
}

#[test]
fn field_scheduler() {
    assert_linear("field-scheduler");
}

#[test]
fn change_freeze() {
    assert_linear("change-freeze");
}
