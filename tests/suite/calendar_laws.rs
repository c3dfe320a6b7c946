//! Calendars and `outside` against their single windows, which `schedule_laws` holds to a scan of the clock.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wherewhen_shared::json::Document;
use wherewhen_shared::reading::Reading;
use wherewhen_shared::schedule::instant::{format_date, parse_now};
use wherewhen_shared::schedule::{Calendars, DAY, Schedule, Window, Zones};
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::seeded;

const CHANGES: [(&str, &str); 5] = [
    ("Europe/Berlin", "2027-03-28T01:00:00Z"),
    ("Europe/Berlin", "2027-10-31T01:00:00Z"),
    ("America/Santiago", "2027-09-05T04:00:00Z"),
    ("Australia/Lord_Howe", "2027-04-03T15:00:00Z"),
    ("Pacific/Apia", "2011-12-30T10:00:00Z"),
];
/// Minutes scanned on either side of the change.
const REACH: i64 = 2 * 1440;

fn read(calendar: &Value, schedule: Value) -> Schedule {
    let document =
        Document::parse(json!({ "calendars": [calendar], "schedule": schedule }).to_string()).unwrap();
    let reading = Reading::strict(document.root());
    reading
        .of(document.root(), |input| {
            Calendars::defer(input).read_schedule(input.get("schedule"), &Zones::new("UTC"))
        })
        .unwrap()
}

fn window() -> impl Strategy<Value = Value> {
    let start = (
        select(vec![0, 30]),
        select(vec!["0", "2", "3", "7", "12", "19", "23", "*/6"]),
        select(vec!["*", "MON-FRI", "SUN"]),
    );
    (start, select(vec!["30m", "1h", "3h", "5h", "12h", "25h"])).prop_map(|((minute, hour, days), duration)| {
        json!({ "type": "cron", "cronExpression": format!("{minute} {hour} * * {days}"), "duration": duration })
    })
}

/// The schedule must be open in exactly these minutes, and know each edge that the scan can see.
fn assert_follows(schedule: &Schedule, first: i64, open: &[bool]) {
    let (at, mut from) = (|minute: usize| first + 60 * minute as i64, 0);
    for run in open.chunk_by(|a, b| a == b) {
        let to = from + run.len();
        for minute in from..to {
            let state = schedule.state(at(minute));
            assert_eq!(state.window.is_some(), run[0], "{schedule} at {}", at(minute));
            assert!(if to < open.len() {
                state.next_change == Some(at(to))
            } else {
                state.next_change.is_none_or(|next| next >= at(to))
            });
            if let (Some(Window { start, end }), true) = (state.window, from > 0) {
                assert_eq!((start, end), (Some(at(from)), state.next_change));
            }
        }
        from = to;
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_calendar_is_the_union_of_its_windows_and_outside_is_the_exact_complement(
        (zone, change) in select(CHANGES.to_vec()),
        windows in vec(window(), 1..4),
        holiday in -1..2_i64,
        lead in select(vec!["0s", "10m", "2h"]),
    ) {
        let change = parse_now(change).unwrap();
        let (first, except) = (change - REACH * 60, [format_date(change / DAY + holiday)]);
        let calendar = json!({ "name": "c", "timeZone": zone, "windows": windows, "except": except });
        let alone = windows.iter().map(|one| patched(one.clone(), json!({ "timeZone": zone, "except": except, "leadTime": lead })));
        let scans: Vec<Vec<_>> = alone.clone().map(|one| {
            let schedule = read(&calendar, one);
            (0..2 * REACH).map(|minute| schedule.state(first + 60 * minute).window.is_some()).collect()
        }).collect();
        let union: Vec<_> = (0..scans[0].len()).map(|minute| scans.iter().any(|scan| scan[minute])).collect();
        let complement = |open: &[bool]| open.iter().map(|is_open| !is_open).collect::<Vec<_>>();
        let outside = |schedule: Value| read(&calendar, patched(schedule, json!({ "outside": true })));

        let named = json!({ "calendar": "c", "leadTime": lead });
        assert_follows(&read(&calendar, named.clone()), first, &union);
        assert_follows(&outside(named), first, &complement(&union));
        assert_follows(&outside(alone.clone().next().unwrap()), first, &complement(&scans[0]));
    }
}
