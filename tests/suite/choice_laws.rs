//! `count`, `spreadBy` and `staggerMaintenance`, against a scan of the minutes and a trial of every subset.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::schedule::instant::{format_date, format_utc};
use wherewhen_tests::control_plane::objects::{object, patched};
use wherewhen_tests::policy::admit;
use wherewhen_tests::{annotation, seeded};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
/// A Monday, at midnight UTC.
const NOW: i64 = 20_850 * DAY;
const MINUTES: i64 = 400 * 1440;

/// A window that the oracle can judge by arithmetic alone.
#[derive(Clone, Debug)]
enum Window {
    /// In Kolkata, which is 330 minutes ahead all year. It skips the first `holidays` days.
    Weekly {
        weekday: i64,
        minute: i64,
        length: i64,
        lead: i64,
        holidays: i64,
    },
    Once {
        start: i64,
        length: i64,
    },
}

impl Window {
    fn settings(&self) -> Value {
        match *self {
            Self::Weekly { weekday, minute, length, lead, holidays } => json!({
                "type": "cron",
                "timeZone": "Asia/Kolkata",
                "cronExpression": format!("{} {} * * {}", minute % 60, minute / 60, weekday + 1),
                "duration": format!("{length}m"),
                "leadTime": format!("{lead}m"),
                "except": [{ "from": format_date(NOW / DAY - 7), "to": format_date(NOW / DAY + holidays - 1) }],
            }),
            Self::Once { start, length } => {
                json!({ "type": "time", "startAt": format_utc(NOW + start * 60), "finishAt": format_utc(NOW + (start + length) * 60) })
            }
        }
    }

    fn is_open(&self, at: i64) -> bool {
        match *self {
            Self::Weekly { weekday, minute, length, lead, holidays } => {
                let since_first = at + 330 + lead - weekday * 1440 - minute;
                let week = since_first.div_euclid(7 * 1440);
                since_first.rem_euclid(7 * 1440) < lead + length && week * 7 + weekday >= holidays
            }
            Self::Once { start, length } => (start..start + length).contains(&at),
        }
    }
}

#[derive(Clone, Debug)]
struct Maintenance {
    windows: Vec<Window>,
    is_outside: bool,
}

impl Maintenance {
    fn is_open(&self, at: i64) -> bool {
        self.windows.iter().any(|window| window.is_open(at)) != self.is_outside
    }
}

fn maintenance() -> impl Strategy<Value = Maintenance> {
    let weekly = (
        4..7_i64,
        select(vec![0, 59, 60, 1320, 1380]),
        select(vec![1, 60, 240, 1500]),
        select(vec![0, 1, 120]),
        select(vec![0, 0, 30, 396]),
    )
        .prop_map(|(weekday, minute, length, lead, holidays)| Window::Weekly {
            weekday,
            minute,
            length,
            lead,
            holidays,
        });
    let once = (select(vec![-5, 7_000, 300_000, MINUTES, MINUTES + 1]), select(vec![5, 6, 20_000]))
        .prop_map(|(start, length)| Window::Once { start, length });
    (vec(prop_oneof![4 => weekly, 1 => once], 1..3), prop::bool::weighted(0.15))
        .prop_map(|(windows, is_outside)| Maintenance { windows, is_outside })
}

fn app(spec: Value) -> Value {
    object("example.com/v1", "App", "shop", "web", spec)
}

fn settings(targets: Vec<Value>, staggers: bool) -> Value {
    json!({
        "intentFrom": { "field": "spec.intent" },
        "chosenFrom": { "field": "spec.chosen" },
        "targets": targets,
        "constraints": [{ "name": "up", "staggerMaintenance": staggers }],
    })
}

#[derive(Clone, Debug)]
struct Cluster {
    priority: u8,
    is_ready: bool,
    /// Its `region` and its `zone`.
    labels: [Option<u8>; 2],
    /// One bit for each of four days on which it is down.
    down: u8,
}

#[derive(Clone, Debug)]
struct Group {
    members: Vec<usize>,
    count: usize,
    spread_by: Option<usize>,
}

const LABELS: [&str; 2] = ["region", "zone"];

#[derive(Clone, Debug)]
struct Problem {
    clusters: Vec<Cluster>,
    mandatory: Vec<usize>,
    groups: Vec<Group>,
    staggers: bool,
}

fn problem() -> impl Strategy<Value = Problem> {
    let label = || prop::option::weighted(0.9, 0..3_u8);
    let down = prop_oneof![1 => Just(0), 12 => 1..16_u8];
    let cluster = (0..4_u8, prop::bool::weighted(0.9), [label(), label()], down)
        .prop_map(|(priority, is_ready, labels, down)| Cluster { priority, is_ready, labels, down });
    let some = |sizes| subsequence((0..NAMES.len()).collect::<Vec<_>>(), sizes);
    let group = (some(2..=6), 1..=3_usize, prop::option::of(0..2_usize))
        .prop_map(|(members, count, spread_by)| Group { members, count, spread_by });
    let mandatory = prop_oneof![2 => Just(Vec::new()), 1 => some(1..=2)];
    (vec(cluster, NAMES.len()), mandatory, vec(group, 1..=3), any::<bool>())
        .prop_map(|(clusters, mandatory, groups, staggers)| Problem { clusters, mandatory, groups, staggers })
}

impl Problem {
    fn settings(&self) -> Value {
        let target = |(name, cluster): (&str, &Cluster)| {
            let days: Vec<_> =
                (0..4).filter(|day| cluster.down >> day & 1 == 1).map(|day| (day + 2).to_string()).collect();
            let maintenance = (cluster.down > 0)
                .then(|| json!({ "type": "cron", "cronExpression": format!("0 3 * * {}", days.join(",")), "duration": "1h" }));
            let labels: Value = LABELS
                .into_iter()
                .zip(cluster.labels)
                .filter_map(|(key, value)| Some((key, value?)))
                .collect();
            json!({ "name": name, "provider": "p", "priority": cluster.priority, "ready": cluster.is_ready, "labels": labels, "maintenance": maintenance })
        };
        settings(NAMES.into_iter().zip(&self.clusters).map(target).collect(), self.staggers)
    }

    fn intent(&self) -> Value {
        let leaves = |clusters: &[usize]| -> Vec<_> {
            clusters
                .iter()
                .map(|cluster| json!({ "clusterProvider": "p", "cluster": NAMES[*cluster] }))
                .collect()
        };
        let groups = self.groups.iter().map(|group| {
            json!({ "anyOf": leaves(&group.members), "count": group.count, "spreadBy": group.spread_by.map(|label| LABELS[label]) })
        });
        json!({ "allOf": groups.chain(leaves(&self.mandatory)).collect::<Vec<_>>() })
    }

    fn holds(&self, group: &Group, cluster: usize) -> bool {
        let Cluster { is_ready, labels, .. } = self.clusters[cluster];
        group.members.contains(&cluster)
            && (is_ready || self.mandatory.contains(&cluster))
            && group.spread_by.is_none_or(|label| labels[label].is_some())
    }

    fn can_seat(&self, clusters: &[usize], seats: &mut [usize]) -> bool {
        let Some((first, rest)) = clusters.split_first() else { return true };
        (0..seats.len()).any(|group| {
            if seats[group] == 0 || !self.holds(&self.groups[group], *first) {
                return false;
            }
            seats[group] -= 1;
            let are_seated = self.can_seat(rest, seats);
            seats[group] += 1;
            are_seated
        })
    }

    fn is_met_by(&self, chosen: &[usize]) -> bool {
        let meets = |group: &Group| {
            let members: Vec<_> = chosen.iter().filter(|cluster| self.holds(group, **cluster)).collect();
            let values = |label: usize| {
                members.iter().map(|one| self.clusters[**one].labels[label]).collect::<BTreeSet<_>>()
            };
            members.len() >= group.count
                && group.spread_by.is_none_or(|label| values(label).len() == members.len())
        };
        let optional: Vec<_> =
            chosen.iter().copied().filter(|cluster| !self.mandatory.contains(cluster)).collect();
        let all_down = chosen.iter().fold(u8::MAX, |days, cluster| days & self.clusters[*cluster].down);
        self.mandatory.iter().all(|cluster| chosen.contains(cluster))
            && self.groups.iter().all(meets)
            && self.can_seat(&optional, &mut self.groups.iter().map(|group| group.count).collect::<Vec<_>>())
            && !(self.staggers && all_down != 0)
    }
}

fn subsets() -> impl Iterator<Item = Vec<usize>> {
    (1..1_u32 << NAMES.len())
        .map(|bits| (0..NAMES.len()).filter(|cluster| bits >> cluster & 1 == 1).collect())
}

fn recorded(problem: &Problem) -> Result<Vec<usize>, String> {
    let recording = patched(problem.settings(), json!({ "record": true }));
    let stored = admit(
        "placement-validator",
        &recording,
        &app(json!({ "intent": problem.intent(), "chosen": [] })),
        None,
        NOW,
    )?;
    assert!(annotation(&stored, "groups").is_some());
    assert_eq!(admit("placement-validator", &problem.settings(), &stored, None, NOW), Ok(stored.clone()));
    let is_chosen = |cluster: &usize| {
        stored["spec"]["chosen"].as_array().unwrap().contains(&format!("p/{}", NAMES[*cluster]).into())
    };
    Ok((0..NAMES.len()).filter(is_chosen).collect())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn staggering_names_the_first_minute_in_which_all_are_down(all in vec(maintenance(), 1..=3)) {
        let names = &NAMES[..all.len()];
        let targets = names.iter().zip(&all).map(|(name, one)| json!({ "name": name, "maintenance": { "calendar": name, "outside": one.is_outside } }));
        let calendars = names.iter().zip(&all).map(|(name, one)| {
            json!({ "name": name, "timeZone": "UTC", "windows": one.windows.iter().map(Window::settings).collect::<Vec<_>>() })
        });
        let settings = patched(settings(targets.collect(), true), json!({ "calendars": calendars.collect::<Vec<_>>() }));
        let verdict = admit("placement-validator", &settings, &app(json!({ "chosen": names })), None, NOW);
        match (0..=MINUTES).find(|minute| all.iter().all(|one| one.is_open(*minute))) {
            None => prop_assert!(verdict.is_ok(), "{:?}", verdict),
            Some(minute) => {
                let first = format_utc(NOW + minute * 60);
                prop_assert!(verdict.as_ref().is_err_and(|refusal| refusal.ends_with(&first)), "{}: {:?}", first, verdict);
            }
        }
    }

    #[test]
    fn the_check_agrees_with_the_definition_on_every_subset(problem in problem()) {
        let (settings, intent) = (problem.settings(), problem.intent());
        for chosen in subsets() {
            let names: Vec<_> = chosen.iter().map(|cluster| NAMES[*cluster]).collect();
            let verdict = admit("placement-validator", &settings, &app(json!({ "intent": intent, "chosen": names })), None, NOW);
            prop_assert_eq!(verdict.is_ok(), problem.is_met_by(&chosen), "{:?}: {:?}", names, verdict);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn record_chooses_whenever_some_subset_would_do_and_its_choice_passes(problem in problem()) {
        match recorded(&problem) {
            Ok(chosen) => prop_assert!(problem.is_met_by(&chosen), "{:?}", chosen),
            Err(refusal) => prop_assert_eq!(subsets().find(|chosen| problem.is_met_by(chosen)), None, "{}", refusal),
        }
    }

    #[test]
    fn of_one_groups_choices_record_takes_the_highest_ranked(mut problem in problem()) {
        problem.groups.truncate(1);
        problem.mandatory.clear();
        problem.clusters.iter_mut().zip((1..=6).rev()).for_each(|(cluster, priority)| cluster.priority = priority);
        prop_assert_eq!(recorded(&problem).ok(), subsets().filter(|chosen| problem.is_met_by(chosen)).min());
    }
}
