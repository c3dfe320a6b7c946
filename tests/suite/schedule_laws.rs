//! The schedule engine against a scan of every minute, around real clock changes.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wherewhen_shared::json::Document;
use wherewhen_shared::reading::Reading;
use wherewhen_shared::schedule::instant::{format_date, parse_now};
use wherewhen_shared::schedule::{DAY, Schedule, Zone, Zones, date_of};
use wherewhen_tests::{seeded, yaml};

pub const CHANGES: [(&str, &str); 13] = [
    ("America/New_York", "2027-03-14T07:00:00Z"),
    ("America/New_York", "2027-11-07T06:00:00Z"),
    // At midnight.
    ("America/Santiago", "2027-04-04T03:00:00Z"),
    ("America/Santiago", "2027-09-05T04:00:00Z"),
    ("America/Havana", "2027-11-07T05:00:00Z"),
    ("America/Nuuk", "2027-03-28T01:00:00Z"),
    ("America/St_Johns", "2010-11-07T02:31:00Z"),
    // By half an hour, by two hours, and by a whole day.
    ("Australia/Lord_Howe", "2027-04-03T15:00:00Z"),
    ("Australia/Lord_Howe", "2027-10-02T15:30:00Z"),
    ("Antarctica/Troll", "2027-03-28T01:00:00Z"),
    ("Antarctica/Troll", "2027-10-31T01:00:00Z"),
    ("Pacific/Apia", "2011-12-30T10:00:00Z"),
    ("Asia/Kathmandu", "1985-12-31T18:30:00Z"),
];
/// Minutes scanned on either side of the change.
const REACH: i64 = 9 * 1440;
/// Near the ends of the scan, it cannot know what came before or comes after.
const MARGIN: usize = 4 * 1440;

fn schedule(settings: &Value) -> Schedule {
    let document = Document::parse(settings.to_string()).unwrap();
    Reading::strict(document.root())
        .of(document.root(), |input| Schedule::read(input, &Zones::new("UTC")))
        .unwrap()
}

/// A field's text, and the values that it stands for, written out by hand; none means all.
type Field = (&'static str, &'static [u32]);

#[derive(Clone, Debug)]
struct Cron([Field; 4]);

fn cron() -> impl Strategy<Value = Cron> {
    let minutes: Vec<Field> = vec![
        ("0", &[0]),
        ("30", &[30]),
        ("*", &[]),
        ("*/20", &[0, 20, 40]),
        ("10/25", &[10, 35]),
        ("0,59", &[0, 59]),
    ];
    let hours: Vec<Field> = vec![
        ("*", &[]),
        ("0", &[0]),
        ("1", &[1]),
        ("2", &[2]),
        ("23", &[23]),
        ("22-23", &[22, 23]),
        ("0-3", &[0, 1, 2, 3]),
        ("*/12", &[0, 12]),
        ("1,22-23", &[1, 22, 23]),
    ];
    let days: Vec<Field> =
        vec![("*", &[]), ("?", &[]), ("*/1", &[]), ("1-7,28-31", &[1, 2, 3, 4, 5, 6, 7, 28, 29, 30, 31])];
    let weekdays: Vec<Field> =
        vec![("*", &[]), ("*", &[]), ("5-7", &[5, 6, 0]), ("mon/2", &[1, 3, 5]), ("SUN,Wed", &[0, 3])];
    (select(minutes), select(hours), select(days), select(weekdays)).prop_map(|fields| Cron(fields.into()))
}

impl Cron {
    fn text(&self) -> String {
        format!("{} {} {} * {}", self.0[0].0, self.0[1].0, self.0[2].0, self.0[3].0)
    }

    fn names(&self, local: i64) -> bool {
        let has = |field: usize, value: i64| {
            self.0[field].1.is_empty() || self.0[field].1.contains(&(value as u32))
        };
        if !(has(0, local / 60 % 60) && has(1, local / 3600 % 24)) {
            return false;
        }
        let day_of_month = date_of(local / DAY).to_string()[8..].parse().unwrap();
        let (by_date, by_weekday) = (has(2, day_of_month), has(3, (local / DAY + 4) % 7));
        if self.0[2].1.is_empty() || self.0[3].1.is_empty() {
            by_date && by_weekday
        } else {
            by_date || by_weekday
        }
    }

    /// For each reading of the clock, whether it fires then.
    fn firings(&self, clock: &[i64], except: Option<i64>) -> Vec<bool> {
        let names = |local: i64| self.names(local) && except != Some(local / DAY);
        let mut latest = clock[0] - 60;
        let fires = |local: &i64| {
            // Every time that the clock has now passed for the first time, skipped ones included.
            let mut passed = (latest + 60..=*local).step_by(60);
            latest = latest.max(*local);
            if self.0[1].1.is_empty() { names(*local) } else { passed.any(names) }
        };
        clock.iter().map(fires).collect()
    }
}

#[derive(Clone, Debug)]
enum Ending {
    Minutes(usize),
    Expression(Cron),
    Action,
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_engine_agrees_with_a_scan_of_every_minute(
        (zone, change) in select(&CHANGES[..]),
        starts in cron(),
        ending in prop_oneof![3 => select(vec![1, 20, 30, 60, 90, 1380, 1440]).prop_map(Ending::Minutes), 3 => cron().prop_map(Ending::Expression), 1 => Just(Ending::Action)],
        lead in select(vec![0, 0, 1, 45]),
        except in prop::option::of(-1..=1_i64),
        probes in prop::collection::vec(prop_oneof![-150..150_i64, -2000..2000_i64], 12),
    ) {
        let (rules, change) = (Zone::named(zone).unwrap(), parse_now(change).unwrap());
        prop_assert_ne!(rules.local(change) - 1, rules.local(change - 1), "the table must list a real change");
        let instant = |minute: usize| change + (minute as i64 - REACH) * 60;
        let clock: Vec<_> = (0..2 * REACH as usize).map(|minute| rules.local(instant(minute))).collect();
        let except = except.map(|days| rules.local(change) / DAY + days);
        let fires = starts.firings(&clock, except);

        let mut settings = json!({ "type": "cron", "cronExpression": starts.text(), "timeZone": zone, "except": Vec::from_iter(except.map(format_date)) });
        let mut open = vec![false; clock.len()];
        let mut paint = |end_of: &dyn Fn(usize) -> usize| {
            let mut painted = 0;
            for start in (0..fires.len()).filter(|minute| fires[*minute]) {
                let end = end_of(start).min(fires.len());
                open[start.saturating_sub(lead).max(painted).min(end)..end].fill(true);
                painted = end;
            }
        };
        match &ending {
            Ending::Action => settings["action"] = "apply".into(),
            Ending::Minutes(minutes) => {
                settings["duration"] = format!("{minutes}m").into();
                paint(&|start| start + minutes);
            }
            Ending::Expression(ends) => {
                prop_assume!(ends.0.map(|field| field.1) != starts.0.map(|field| field.1));
                settings["endCronExpression"] = ends.text().into();
                let ends: Vec<_> = ends.firings(&clock, None).into_iter().zip(0..).filter(|(fires, _)| *fires).map(|(_, minute)| minute).collect();
                paint(&|start| ends.get(ends.partition_point(|end| *end <= start)).copied().unwrap_or(usize::MAX));
            }
        }
        let is_action = matches!(ending, Ending::Action);
        if !is_action {
            settings["leadTime"] = format!("{lead}m").into();
        }

        let schedule = schedule(&settings);
        let is_edge = |minute: &usize| if is_action { fires[*minute] } else { open[*minute] != open[minute - 1] };
        let trusted = MARGIN..clock.len() - MARGIN;
        let in_sight = |edge: Option<i64>| edge.filter(|edge| (instant(trusted.start)..instant(trusted.end)).contains(edge));
        for minute in probes.into_iter().map(|offset| (REACH + offset) as usize) {
            // A rare start with a rarer end may have opened before the scan began.
            let is_known = fires[..minute].contains(&true);
            if !is_known {
                continue;
            }
            for state in [0, 59].map(|second| schedule.state(instant(minute) + second)) {
                prop_assert_eq!(state.window.is_some(), is_action || open[minute], "{} at minute {}", settings, minute);
                prop_assert_eq!(in_sight(state.next_change), (minute + 1..trusted.end).find(is_edge).map(instant), "{} at minute {}", settings, minute);
                if let Some(window) = state.window && fires[..trusted.start].contains(&true) {
                    prop_assert_eq!(in_sight(window.start), (trusted.start..=minute).rfind(is_edge).map(instant), "{} at minute {}", settings, minute);
                }
            }
        }
    }
}

#[test]
fn schedules_read_as_words() {
    let table = [
        (
            "cronExpression: 0 9 * * 1-5, duration: 8h, timeZone: Asia/Tokyo",
            "Monday to Friday at 9:00 AM for 8 hours (Asia/Tokyo)",
        ),
        ("cronExpression: '@daily', duration: 1.5h", "Every day at 12:00 AM for 1 hour 30 minutes (UTC)"),
        ("cronExpression: '*/10 * * * *', duration: 5m", "Every 10 minutes for 5 minutes (UTC)"),
        (
            "cronExpression: 0 19 * * FRI, endCronExpression: 0 7 * * MON",
            "Friday at 7:00 PM until Monday at 7:00 AM (UTC)",
        ),
        (
            "cronExpression: 0 22 * * *, endCronExpression: 0 6 * * *, leadTime: 90s",
            "Every day at 10:00 PM until 6:00 AM, opening 1 minute 30 seconds early (UTC)",
        ),
        (
            "cronExpression: '30 8,12 * * 6,0', action: remove",
            "Saturday and Sunday at 8:30 AM and 12:30 PM: remove (UTC)",
        ),
        (
            "cronExpression: '0 0 1,22 jan-mar *', duration: 2d",
            "The 1st and 22nd of January to March at 12:00 AM for 2 days (UTC)",
        ),
        (
            "cronExpression: 0 0 13 * 5, duration: 1m",
            "The 13th or any Friday of each month at 12:00 AM for 1 minute (UTC)",
        ),
        (
            "cronExpression: '*/15 9-17 * * 0-4', duration: 1m",
            "Sunday to Thursday, every 15 minutes from 9:00 AM to 5:45 PM for 1 minute (UTC)",
        ),
        (
            "cronExpression: 5 * * * *, duration: 1m, except: [2026-12-25]",
            "At minute 5 of each hour for 1 minute, except 2026-12-25 (UTC)",
        ),
    ];
    for (fields, words) in table {
        assert_eq!(schedule(&yaml(&format!("{{type: cron, {fields}}}"))).to_string(), words);
    }
}

#[test]
fn a_firing_that_a_gap_pushes_past_midnight_does_not_join_the_next_day() {
    let schedule = schedule(&yaml(
        "{type: cron, cronExpression: '*/15 22-23 * * *', duration: 15m, timeZone: America/Nuuk}",
    ));
    let window = |at| schedule.state(parse_now(at).unwrap()).window.unwrap();
    assert_eq!(window("2027-03-28T00:30:00Z").end, parse_now("2027-03-28T01:15:00Z").ok());
    assert_eq!(window("2027-03-28T23:30:00Z").start, parse_now("2027-03-28T23:00:00Z").ok());
}
