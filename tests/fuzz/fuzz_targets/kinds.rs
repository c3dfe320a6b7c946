#![no_main]

use serde_json::{Value, json};

// The input is the path of the replicas, the path of the flag and the object's spec, between bars.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let &[replicas, suspend, spec] = text.splitn(3, '|').collect::<Vec<_>>().as_slice() else { return };
    let Ok(spec) = serde_json::from_str::<Value>(spec) else { return };
    let given =
        [("apiVersion", "example.com/v1"), ("kind", "Widget"), ("replicas", replicas), ("suspend", suspend)];
    let kind: Value = given.into_iter().filter(|(_, value)| !value.is_empty()).collect();
    let rule = json!({ "name": "r", "namespaces": ["dev"], "schedule": { "type": "time", "startAt": "2020-01-01" }, "strategy": { "sleep": {} } });
    let metadata = json!({ "name": "w", "namespace": "dev" });
    let object =
        json!({ "apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": spec });
    let Some(answer) =
        wherewhen_fuzz::create("scheduled-scaler", &json!({ "kinds": [kind], "rules": [rule] }), &object)
    else {
        return;
    };
    assert_eq!(answer["accepted"], true, "{answer}");
    let asleep = &answer["mutated_object"];
    assert!(
        asleep.is_null() || ["name", "namespace"].iter().all(|key| asleep["metadata"][key] == metadata[key])
    );
});
