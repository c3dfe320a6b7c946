#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|intent: &str| {
    let targets = ["a", "b"].map(|name| json!({ "name": name, "provider": "p", "labels": { "k": name } }));
    let object = json!({ "metadata": { "annotations": { "wherewhen.policy/intent": intent } } });
    let payload = json!({ "settings": { "record": true, "targets": targets }, "request": { "operation": "CREATE", "object": object } });
    wherewhen_fuzz::validate("placement-validator", payload.to_string().as_bytes());
});
