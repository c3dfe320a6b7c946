#![no_main]

use serde_json::Value;
use wherewhen_shared::json::Document;
use wherewhen_shared::reading::Reading;
use wherewhen_shared::schedule::{Schedule, Zones};

const KEYS: [&str; 9] = [
    "type",
    "timeZone",
    "cronExpression",
    "duration",
    "endCronExpression",
    "leadTime",
    "startAt",
    "finishAt",
    "hours",
];

// The input is the time, and then a value for each key, between bars.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('|');
    let Some(now) = parts.next().and_then(|now| now.parse::<u32>().ok()).map(i64::from) else { return };
    let settings: Value = KEYS.into_iter().zip(parts).filter(|(_, value)| !value.is_empty()).collect();
    // The hint for a misspelt zone would take nearly all the time. The policies' targets reach it.
    if settings["timeZone"].as_str().is_some_and(|zone| !Zones::exists(zone)) {
        return;
    }
    let document = Document::parse(settings.to_string()).unwrap();
    let Ok(schedule) = Reading::strict(document.root())
        .of(document.root(), |input| Schedule::read(input, &Zones::new("UTC")))
    else {
        return;
    };
    assert!(schedule.to_string().ends_with(')'));

    let state = schedule.state(now);
    assert!(state.window.is_none_or(|window| window.start <= Some(now)));
    if let Some(change) = state.next_change {
        let is_open = |at| schedule.state(at).window.is_some();
        assert!(change > now);
        assert_eq!((is_open(change - 1), is_open(change)), (state.window.is_some(), state.window.is_none()));
    }
});
