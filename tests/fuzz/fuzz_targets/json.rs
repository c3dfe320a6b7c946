#![no_main]

use serde_json::Value;
use wherewhen_shared::json::{Document, Edits};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ours = Document::parse(text);
    // Skipping is serde_json's check of syntax alone, with no limit on depth or on numbers.
    assert_eq!(ours.is_ok(), serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    let (Ok(ours), Ok(mut theirs)) = (ours, serde_json::from_str::<Value>(text)) else { return };
    assert_eq!(ours.root().as_str(), theirs.as_str());
    assert!(ours.root().compact_len() <= text.len());

    let (mut edits, mut edited) = (Edits::new(ours.root()), String::new());
    if theirs.is_object()
        && edits.set(&["key"], Some("new".into())).is_ok()
        && edits.render(&mut edited).is_ok()
    {
        let repeats_key = ours.root().members().filter(|(key, _)| *key == "key").count() > 1;
        theirs["key"] = "new".into();
        assert!(repeats_key || serde_json::from_str::<Value>(&edited).unwrap() == theirs);
    }
});
