#![no_main]

use serde_json::json;
use wherewhen_shared::json::Document;
use wherewhen_shared::reading::Reading;
use wherewhen_shared::schedule::{Calendars, Zones};

// The input is the time, the zone, a holiday and then the windows, between semicolons.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split(';');
    let Some(now) = parts.next().and_then(|now| now.parse::<u32>().ok()).map(i64::from) else { return };
    let (zone, except) = (parts.next(), Vec::from_iter(parts.next().filter(|day| !day.is_empty())));
    // The hint for a misspelt zone would take nearly all the time. The policies' targets reach it.
    if zone.is_some_and(|zone| !Zones::exists(zone)) {
        return;
    }
    let windows: Vec<_> = parts.map(wherewhen_fuzz::window).collect();
    let calendar = json!({ "name": "c", "timeZone": zone, "except": except, "windows": windows });
    let settings = json!({ "calendars": [calendar], "in": { "calendar": "c" }, "out": { "calendar": "c", "outside": true } });
    let document = Document::parse(settings.to_string()).unwrap();
    let read = |key| {
        Reading::strict(document.root()).of(document.root(), |input| {
            Calendars::defer(input).read_schedule(input.get(key), &Zones::new("UTC"))
        })
    };
    let (Ok(inside), Ok(outside)) = (read("in"), read("out")) else { return };

    let state = inside.state(now);
    assert_eq!((inside.is_open(now), outside.is_open(now)), (state.window.is_some(), state.window.is_none()));
    assert_eq!(outside.state(now).next_change, state.next_change);
    if let Some(change) = state.next_change {
        assert!(change > now);
        assert_eq!(
            (inside.is_open(change - 1), inside.is_open(change)),
            (state.window.is_some(), state.window.is_none())
        );
    }
});
