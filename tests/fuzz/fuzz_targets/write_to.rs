#![no_main]

use serde_json::{Value, json};

// The input is the field, a label's value, the object's spec and the template, between bars.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let &[field, label, spec, template] = text.splitn(4, '|').collect::<Vec<_>>().as_slice() else { return };
    let [spec, template] =
        [spec, template].map(|part| serde_json::from_str::<Value>(part).unwrap_or_else(|_| part.into()));
    let target = json!({ "name": "a", "provider": "p", "labels": { "k": label } });
    let object =
        json!({ "metadata": { "annotations": { "wherewhen.policy/clusters": "p/a" } }, "spec": spec });
    for form in ["each", "one"] {
        let entries =
            json!([{ "field": field, form: template }, { "field": "witness", "one": "<{label:k}>" }]);
        let settings = json!({ "record": true, "targets": [target], "writeTo": entries });
        let Some(answer) = wherewhen_fuzz::create("placement-validator", &settings, &object) else { return };
        // Whatever a label holds stays text.
        assert!(
            answer["accepted"] == false || answer["mutated_object"]["witness"] == format!("<{label}>"),
            "{answer}"
        );
    }
});
