//! `hours` against a reading of the clock in every minute, around real clock changes.

use chrono::Datelike;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wherewhen_shared::json::Document;
use wherewhen_shared::reading::Reading;
use wherewhen_shared::schedule::instant::{format_date, format_utc, parse_now};
use wherewhen_shared::schedule::{DAY, Schedule, Zone, Zones, date_of};
use wherewhen_tests::{assert_mentions, seeded, yaml};

use crate::schedule_laws::CHANGES;

/// Minutes that are scanned on either side of the change, and those of them in which edges are compared.
const SCANNED: i64 = 7 * 1440;
const COMPARED: i64 = 4 * 1440;

fn read(settings: &Value) -> Result<Schedule, String> {
    let document = Document::parse(settings.to_string()).unwrap();
    let read = Reading::strict(document.root())
        .of(document.root(), |input| Schedule::read(input, &Zones::new("UTC")));
    read.map_err(|faults| faults.to_string())
}

/// Each form, with a test of the weekday from Monday as 0, the day of the month, and the days that are left in it.
type Days = (&'static str, fn(u32, u32, u32) -> bool);
const DAYS: [Days; 11] = [
    ("", |_, _, _| true),
    ("daily", |_, _, _| true),
    ("Mon-Fri", |weekday, _, _| weekday < 5),
    ("Sat-Sat", |weekday, _, _| weekday == 5),
    ("fri - MONDAY", |weekday, _, _| weekday >= 4 || weekday == 0),
    ("Wed, Sun", |weekday, _, _| weekday == 2 || weekday == 6),
    ("1st Sun,2nd Sun", |weekday, date, _| weekday == 6 && date <= 14),
    ("5th Sun", |weekday, date, _| weekday == 6 && date >= 29),
    ("last Sun,last Sat", |weekday, _, left| weekday >= 5 && left < 7),
    ("last day,day 1-4", |_, date, left| left == 0 || date <= 4),
    ("day 28", |_, date, _| date == 28),
];
const TIMES: [i64; 12] = [0, 1, 30, 60, 90, 120, 135, 150, 180, 720, 1380, 1410];

#[derive(Clone, Debug)]
struct Span {
    days: usize,
    times: Option<(i64, i64)>,
}

impl Span {
    fn text(&self) -> String {
        let clock = |minute: i64| format!("{}:{:02}", minute / 60, minute % 60);
        let times = self.times.map(|(start, end)| format!("{}-{}", clock(start), clock(end)));
        format!("{} {}", DAYS[self.days].0, times.as_deref().unwrap_or("00:00-24:00"))
    }

    /// By the latest time that the clock has shown so far.
    fn holds(&self, local: i64, is_excepted: impl Fn(i64) -> bool) -> bool {
        let starts_on = |day: i64| {
            let date = date_of(day);
            let left = u32::from(date.num_days_in_month()) - date.day();
            DAYS[self.days].1(date.weekday().num_days_from_monday(), date.day(), left) && !is_excepted(day)
        };
        let (start, end) = self.times.unwrap_or((0, 1440));
        let (day, minute) = (local / DAY, local % DAY / 60);
        if start < end {
            starts_on(day) && (start..end).contains(&minute)
        } else {
            starts_on(day) && minute >= start || starts_on(day - 1) && minute < end
        }
    }
}

fn span() -> impl Strategy<Value = Span> {
    let times = (select(&TIMES[..]), select([&TIMES[..], &[1440]].concat()))
        .prop_filter("", |(start, end)| start != end);
    (0..DAYS.len(), prop::option::weighted(0.85, times)).prop_map(|(days, times)| Span { days, times })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn hours_agree_with_the_clock_in_every_minute(
        (zone, change) in select(&CHANGES[..]),
        spans in prop::collection::vec(span(), 1..4),
        holiday in prop::option::of((-2..=1_i64, 0..=2_i64, any::<bool>())),
        is_outside in any::<bool>(),
        probes in prop::collection::vec(prop_oneof![-150..150_i64, -2000..2000_i64], 12),
    ) {
        let (rules, change) = (Zone::named(zone).unwrap(), parse_now(change).unwrap());
        let holidays = holiday.map(|(from, more, _)| rules.local(change) / DAY + from..=rules.local(change) / DAY + from + more);
        let is_yearly = holiday.is_some_and(|(.., is_yearly)| is_yearly);
        let date = |day: &i64| format_date(*day)[if is_yearly { 5 } else { 0 }..].to_owned();
        let except = Vec::from_iter(holidays.iter().map(|days| json!({ "from": date(days.start()), "to": date(days.end()) })));
        let text = spans.iter().map(Span::text).collect::<Vec<_>>().join("; ");
        let settings = json!({ "hours": text, "timeZone": zone, "except": except, "outside": is_outside });
        let schedule = read(&settings).unwrap();

        let mut shown = i64::MIN;
        let open: Vec<_> = (-SCANNED..SCANNED).map(|minute| {
            shown = shown.max(rules.local(change + minute * 60));
            is_outside != spans.iter().any(|span| span.holds(shown, |day| holidays.as_ref().is_some_and(|days| days.contains(&day))))
        }).collect();
        let is_open = |minute: i64| open[(minute + SCANNED) as usize];
        let is_edge = |minute: &i64| is_open(*minute) != is_open(minute - 1);
        let as_minute = |edge: Option<i64>| edge.map(|edge| (edge - change) / 60).filter(|minute| minute.abs() < COMPARED);
        for minute in probes {
            let state = schedule.state(change + minute * 60);
            prop_assert_eq!(state.window.is_some(), is_open(minute), "{} at minute {}", settings, minute);
            prop_assert_eq!(schedule.is_open(change + minute * 60 + 59), is_open(minute), "{} at minute {}", settings, minute);
            prop_assert_eq!(as_minute(state.next_change), (minute + 1..COMPARED).find(is_edge), "{} at minute {}", settings, minute);
            if let Some(window) = state.window {
                prop_assert_eq!(as_minute(window.start), (1 - COMPARED..=minute).rfind(is_edge), "{} at minute {}", settings, minute);
            }
        }
    }
}

#[test]
fn what_cannot_be_read_is_a_fault_that_names_the_place_and_shows_a_right_form() {
    let table = [
        ("", "ends where it needs days or times"),
        ("weekdays", r#"has "weekdays" where"#),
        ("Europe/Berlin", "needs days or times"),
        ("Mon-Fri 7-19", r#"has "7-19" where it needs a time"#),
        ("Mon-Fri 07:00", "needs a dash"),
        ("Mon-Fri 07:00-07:00", "at the same time"),
        ("24:00-07:00", "from 00:00 to 23:59"),
        ("07:00-24:01", "from 00:00 to 24:00"),
        ("07:60-09:00", "needs a time"),
        ("Mon-Fry", "needs a weekday"),
        ("Mon Tue", "not an IANA time zone"),
        ("Mon, 07:00-09:00", "needs days or times"),
        ("Mon 07:00-09:00 UTC Tue", "needs a semicolon"),
        ("Mon;", "ends where"),
        ("6th Mon", "6th Mon"),
        ("last", "a weekday, or `day`"),
        ("day 0", "from 1 to 31"),
        ("day 9-3", "from 9 to 31"),
        ("Mon Europe/Berlim", "Europe/Berlin\""),
    ];
    for (hours, cause) in table {
        assert_mentions(&read(&json!({ "hours": hours })).unwrap_err(), &[cause, "`Mon-Fri 07:00-19:00"]);
    }
    let table = [
        ("{hours: Mon, type: cron}", "type: cannot be given with hours"),
        ("{hours: []}", "hours:"),
        ("{hours: daily, except: [{from: 01-01, to: 12-31}]}", "never opens"),
        ("{hours: daily, except: [02-30]}", "12-25 for every year"),
        ("{hours: daily, except: [{from: 12-24, to: '2028-01-02'}]}", "in neither"),
        ("{type: cron, cronExpression: '0 0 25 12 *', duration: 1h, except: [12-25]}", "never opens"),
        ("{type: cron, cronExpression: '0 22 * * TUE#2', duration: 1h}", "2nd Tue"),
        ("{type: cron, cronExpression: '0 22 L * *', duration: 1h}", "last day"),
    ];
    for (schedule, cause) in table {
        assert_mentions(&read(&yaml(schedule)).unwrap_err(), &[cause]);
    }
    assert_mentions(&read(&json!({ "hours": (["Mon"; 33].join(";")) })).unwrap_err(), &["33 spans", "32"]);
}

#[test]
fn far_edges_are_found() {
    let table = [
        ("{hours: daily, except: [07-04]}", "2027-01-01T00:00:00Z", "2027-07-04T00:00:00Z"),
        (
            "{hours: daily, except: [{from: 03-01, to: 02-28}]}",
            "2027-01-01T00:00:00Z",
            "2028-02-29T00:00:00Z",
        ),
        ("{hours: 5th Mon}", "2027-01-01T00:00:00Z", "2027-03-29T00:00:00Z"),
        ("{hours: last day}", "2028-02-01T00:00:00Z", "2028-02-29T00:00:00Z"),
        ("{hours: day 31}", "2027-02-01T00:00:00Z", "2027-03-31T00:00:00Z"),
        (
            "{hours: Mon 9:00-10:00 asia/tokyo, timeZone: UTC, leadTime: 30m}",
            "2027-01-01T00:00:00Z",
            "2027-01-03T23:30:00Z",
        ),
        (
            "{type: cron, cronExpression: '@daily', duration: 1d, except: [{from: 12-24, to: 01-02}]}",
            "2027-12-25T00:00:00Z",
            "2028-01-03T00:00:00Z",
        ),
    ];
    for (schedule, now, edge) in table {
        let state = read(&yaml(schedule)).unwrap().state(parse_now(now).unwrap());
        assert_eq!(state.next_change.map(format_utc).as_deref(), Some(edge), "{schedule}");
    }
}
