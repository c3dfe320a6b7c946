//! What every answer of a policy must be.

use serde_json::{Value, json};
use wherewhen_linked::Linked;
use wherewhen_shared::json::Document;
use wherewhen_shared::kubernetes::cluster::Snapshot;

pub const NOW: i64 = 1_799_236_800;

/// The payload may hold a `cluster`, which the policy does not read, so that listed objects are fuzzed too.
pub fn validate(policy: &str, payload: &[u8]) {
    let policy = Linked::for_module(policy).unwrap();
    let parsed: Option<Value> = serde_json::from_slice(payload).ok();
    let cluster: Snapshot = parsed.iter().flat_map(|parsed| parsed["cluster"].as_array()).flatten().collect();
    let answer = (policy.validate)(payload, &cluster, NOW);
    Document::from_bytes(&answer).expect("the answer is JSON");

    // The host writes each payload out from a parsed tree, so it has no repeated keys.
    let Some(mut request) = parsed else { return };
    let send = |request: &Value| {
        serde_json::from_slice::<Value>(&(policy.validate)(request.to_string().as_bytes(), &cluster, NOW))
    };
    let _ = (policy.check)(Document::parse(request["settings"].to_string()).unwrap().root());
    let Ok(mut answer) = send(&request) else { return };
    assert_eq!(answer["accepted"] == true, answer["message"].is_null());
    assert!(!answer["message"].as_str().unwrap_or_default().contains(char::is_control));
    if !answer["mutated_object"].is_null() && !has_two_baselines(&request["request"]) {
        assert_ne!(answer["mutated_object"], request["request"]["object"]);
        request["request"]["object"] = answer["mutated_object"].take();
        let again = send(&request).unwrap();
        assert_eq!(
            (&again["accepted"], &again["mutated_object"]),
            (&json!(true), &Value::Null),
            "not idempotent: {request}\n{again}"
        );
    }
}

/// The answer to a CREATE, which is held to [`validate`] too. `None` if the settings are not valid.
pub fn create(policy: &str, settings: &Value, object: &Value) -> Option<Value> {
    let linked = Linked::for_module(policy).unwrap();
    (linked.check)(Document::parse(settings.to_string()).unwrap().root()).ok()?;
    let payload =
        json!({ "settings": settings, "request": { "operation": "CREATE", "object": object } }).to_string();
    validate(policy, payload.as_bytes());
    serde_json::from_slice(&(linked.validate)(payload.as_bytes(), &Snapshot::default(), NOW)).ok()
}

/// A cron window, from `EXPRESSION|DURATION|LEAD`.
pub fn window(text: &str) -> Value {
    let given = ["cronExpression", "duration", "leadTime"].into_iter().zip(text.split('|'));
    given.filter(|(_, value)| !value.is_empty()).chain([("type", "cron")]).collect()
}

/// If the object's record is at odds with the old object's, taking back the one can leave a value
/// that the other would take back again. Only the first counts, since a request is admitted once.
fn has_two_baselines(request: &Value) -> bool {
    ["affinity", "annotations", "fields", "scaling"].into_iter().any(|family| {
        let record = |object: &str| {
            request[object]["metadata"]["annotations"][format!("wherewhen.policy/{family}-baseline")].as_str()
        };
        record("object")
            .zip(record("oldObject"))
            .is_some_and(|(own, old)| own != old && serde_json::from_str::<Value>(own).is_ok())
    })
}
