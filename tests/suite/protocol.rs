//! What every module promises, whatever it is sent.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use wherewhen_shared::json::Document;
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::{Outage, cluster, decode, module, payload, request, settings_faults};
use wherewhen_tests::workloads::{Source, Workload};
use wherewhen_tests::{GATE, POLICIES, assert_mentions, seeded};

const SECRET: &str = "hunter2-do-not-quote";

fn workload(policy: &str) -> (Workload, Value) {
    let mut workload = Workload::new(policy, 0, 2, Source::Inline);
    workload.object["metadata"]["annotations"]["example.com/password"] = SECRET.into();
    let request = request(&workload.object, None);
    (workload, request)
}

fn assert_well_formed(policy: &str, payload: &[u8]) {
    let response = decode(&module(policy).call("validate", payload, Arc::new(Outage)).unwrap());
    assert_eq!(response.accepted, response.message.is_none());
    let settings = module(policy).call("validate_settings", payload, Arc::new(Outage)).unwrap();
    let settings = serde_json::from_slice::<Value>(&settings).unwrap()["message"].as_str().map(str::to_owned);
    for text in response.message.iter().chain(response.warnings.iter().flatten()).chain(&settings) {
        assert!(!text.contains(SECRET) && !text.contains(char::is_control), "{text}");
    }
}

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    let members =
        value.as_object().into_iter().flatten().map(|(key, member)| (key.replace('/', "~1"), member));
    let items = value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(position, item)| (position.to_string(), item));
    members.chain(items).for_each(|(step, inner)| pointers(inner, format!("{here}/{step}"), all));
    all.push(here);
}

#[test]
fn a_wrong_type_anywhere_gets_a_well_formed_answer() {
    for policy in POLICIES {
        let (workload, request) = workload(policy);
        let (whole, mut all) = (json!({ "request": request, "settings": workload.settings }), Vec::new());
        pointers(&whole, String::new(), &mut all);
        for pointer in all {
            for wrong in
                [json!(null), json!(-1.5e300), json!("\u{1b}[2J\n\u{2028}é"), json!([[]]), json!({ "": {} })]
            {
                let mut damaged = whole.clone();
                *damaged.pointer_mut(&pointer).unwrap() = wrong;
                assert_well_formed(policy, damaged.to_string().as_bytes());
            }
        }
    }
}

#[test]
fn a_faulty_target_is_refused_by_a_request_as_it_is_by_validate_settings() {
    for policy in ["target-selector", "placement-validator"] {
        for (target, fault) in [
            (json!({ "name": "a", "restrcted": true }), "targets[1].restrcted: unknown key"),
            (json!({ "name": "a", "load": -1 }), "targets[1].load: must not be negative"),
            (json!({ "provider": "p" }), "targets[1].name: is required"),
            (json!("a"), "targets[1]: must be a map"),
            (json!(null), "targets[1]: is required"),
        ] {
            let (Workload { mut settings, .. }, request) = workload(policy);
            settings["targets"][1] = target;
            let answer = module(policy).call("validate", &payload(&settings, &request), Arc::new(Outage));
            assert_mentions(&decode(&answer.unwrap()).message.unwrap(), &[fault]);
            assert_mentions(&settings_faults(&module(policy), &settings).unwrap(), &[fault]);
        }
    }
}

#[test]
fn extreme_payloads_get_a_well_formed_answer() {
    let deep = "[".repeat(200_000) + &"]".repeat(200_000);
    for policy in POLICIES {
        let (workload, request) = workload(policy);
        let text = String::from_utf8(payload(&workload.settings, &request)).unwrap();
        let buried = text
            .replace(r#""oldObject":null"#, &format!(r#""oldObject":{deep}"#))
            .replace("CREATE", "UPDATE");
        for payload in [
            &b""[..],
            b"\xff\xfe",
            b"null",
            b"{}",
            deep.as_bytes(),
            &deep.as_bytes()[..200_000],
            buried.as_bytes(),
        ] {
            assert_well_formed(policy, payload);
        }
    }
}

fn json_text() -> impl Strategy<Value = String> {
    let pieces = [
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "\"a\"",
        "\"long enough key\":",
        "\"\\u00e9\\n\"",
        "\"\\x\"",
        "\"\t\"",
        "0",
        "-1.5e3",
        "01",
        "1.",
        "true",
        "nul",
        " ",
    ];
    let value = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<String>().prop_map(Value::from)
    ];
    let value = value.prop_recursive(4, 24, 4, |inner| {
        let map = prop::collection::vec((any::<String>(), inner.clone()), 0..4).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), map]
    });
    prop_oneof![
        prop::collection::vec(select(pieces.to_vec()), 0..8).prop_map(|pieces| pieces.concat()),
        value.prop_map(|value| format!("{value:#}"))
    ]
}

fn assert_reads_as(json: wherewhen_shared::json::Json<'_>, value: &Value) {
    assert_eq!(
        (json.as_str(), json.as_bool(), &json.to_value().unwrap()),
        (value.as_str(), value.as_bool(), value)
    );
    value.as_object().into_iter().flatten().for_each(|(key, member)| assert_reads_as(json.get(key), member));
    assert_eq!(json.items().count(), value.as_array().map_or(0, Vec::len));
    json.items()
        .zip(value.as_array().into_iter().flatten())
        .for_each(|(json, item)| assert_reads_as(json, item));
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn damaged_bytes_get_a_well_formed_answer(policy in select(&POLICIES[..]), at: Index, byte: Option<u8>) {
        let (workload, request) = workload(policy);
        let mut bytes = payload(&workload.settings, &request);
        let at = at.index(bytes.len());
        match byte {
            Some(byte) => bytes[at] = byte,
            None => bytes.truncate(at),
        }
        assert_well_formed(policy, &bytes);
    }

    #[test]
    fn our_json_reader_agrees_with_serde_json(text in json_text()) {
        let (ours, theirs) = (Document::parse(text.as_str()), serde_json::from_str::<Value>(&text));
        prop_assert_eq!(ours.is_ok(), theirs.is_ok());
        if let (Ok(ours), Ok(theirs)) = (ours, theirs) {
            assert_reads_as(ours.root(), &theirs);
        }
    }

    #[test]
    fn a_sifted_list_reads_as_its_wanted_items(beside in json_text(), items in prop::collection::vec((json_text(), any::<bool>()), 0..4)) {
        let listed: Vec<_> = items.iter().map(|(text, _)| text.as_str()).collect();
        let text = format!(r#"{{"a\n":{beside}, "items" : [{}], "z":{beside}}}"#, listed.join(" ,"));
        let wishes = || items.iter().map(|(_, is_wanted)| *is_wanted).chain(std::iter::repeat(true));
        let (mut asked, mut shown) = (wishes(), Vec::new());
        let ours = Document::items_among(text.clone(), &mut |item| {
            shown.push(item.as_str().map(str::to_owned));
            asked.next().unwrap()
        });
        let theirs = serde_json::from_str::<Value>(&text);
        prop_assert_eq!(ours.is_ok(), theirs.is_ok());
        if let (Ok(ours), Ok(theirs)) = (ours, theirs) {
            let all = theirs["items"].as_array().unwrap();
            prop_assert!(shown.iter().map(Option::as_deref).eq(all.iter().map(Value::as_str)));
            let wanted: Vec<_> = all.iter().zip(wishes()).filter_map(|(item, is_wanted)| is_wanted.then_some(item)).collect();
            prop_assert_eq!(ours.root().items().count(), wanted.len());
            ours.root().items().zip(wanted).for_each(|(json, item)| assert_reads_as(json, item));
        }
    }
}

#[test]
fn keys_that_differ_in_one_byte_are_told_apart() {
    for length in 1..=33 {
        let key =
            |at: usize| (0..length).map(|place| if place == at { 'b' } else { 'a' }).collect::<String>();
        let map: Value = (0..length).map(|at| (key(at), at)).collect();
        let document = Document::parse(map.to_string()).unwrap();
        for at in 0..length {
            assert_eq!(document.root().get(&key(at)).raw(), at.to_string());
        }
        assert!(!document.root().get(&key(length)).is_written());
    }
}

#[test]
fn what_a_policy_does_not_manage_survives_byte_for_byte() {
    let odd = r#""future":{"z":1.10,"a":[1e400,-0,123456789012345678901234567890],"\u0041":"\ud83d\ude00"},"#;
    for policy in POLICIES.into_iter().filter(|policy| *policy != GATE) {
        let (workload, request) = workload(policy);
        let sent = String::from_utf8(payload(&workload.settings, &request))
            .unwrap()
            .replace(r#""containers":"#, &format!(r#"{odd}"containers":"#));
        let answer =
            String::from_utf8(module(policy).call("validate", sent.as_bytes(), cluster(&[])).unwrap())
                .unwrap();
        assert_mentions(&answer, &[odd, r#""accepted":true"#]);
    }
}

#[test]
fn deletes_subresources_and_dying_objects_pass_untouched() {
    for policy in POLICIES.into_iter().filter(|policy| *policy != GATE) {
        let (workload, request) = workload(policy);
        let dying = patched(
            workload.object.clone(),
            json!({ "metadata": { "deletionTimestamp": "2027-01-01T00:00:00Z" } }),
        );
        let changes = [
            (json!({}), true),
            (json!({ "object": dying }), true),
            (json!({ "operation": "DELETE", "object": null }), false),
            (json!({ "operation": "CONNECT" }), false),
            (json!({ "subResource": "status" }), false),
            (json!({ "operation": "UPDATE", "oldObject": dying }), false),
        ];
        for (change, mutates) in changes {
            let response = decode(
                &module(policy)
                    .call(
                        "validate",
                        &payload(&workload.settings, &patched(request.clone(), change.clone())),
                        cluster(&[]),
                    )
                    .unwrap(),
            );
            assert_eq!(
                (response.accepted, response.mutated_object.is_some()),
                (true, mutates),
                "{policy}: {change}"
            );
            assert_eq!(
                workload.settings.get("evaluateAt").is_some(),
                format!("{:?}", response.warnings).contains("evaluateAt")
            );
        }
    }
}

#[test]
fn each_module_speaks_the_protocol_and_takes_null_settings() {
    for policy in POLICIES {
        assert_eq!(module(policy).call("protocol_version", b"", Arc::new(Outage)).unwrap(), b"\"v1\"");
        assert_eq!(
            settings_faults(&module(policy), &Value::Null),
            settings_faults(&module(policy), &json!({}))
        );
    }
}

#[test]
fn a_time_policy_reads_the_hosts_clock() {
    let settings = |finish| json!({ "rules": [{ "name": "r", "schedule": { "type": "time", "startAt": "2001-01-01", "finishAt": finish }, "annotations": { "a": "b" } }] });
    let is_open = |finish| {
        let payload = payload(&settings(finish), &workload("time-window-annotator").1);
        decode(&module("time-window-annotator").call("validate", &payload, cluster(&[])).unwrap())
            .mutated_object
            .is_some()
    };
    assert_eq!((is_open("2002-01-01"), is_open("2999-01-01")), (false, true));
}
