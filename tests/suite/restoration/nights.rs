//! Floors, ceilings and sleep together, with edits, deploys, rollbacks, backups and `kubectl scale`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use wherewhen_shared::schedule::instant::parse_now;
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::admit_by_all;
use wherewhen_tests::{annotation, seeded};

use super::subject::Subject;

const HOUR: i64 = 3600;

/// A rule's levels are even and an owner's odd, because an edit to exactly what the policy wrote cannot be seen.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    Floor(u64),
    Ceiling(u64),
    MinimumCeiling(u64),
    Sleep,
}

#[derive(Clone, Copy, Debug)]
struct Rule {
    opens: i64,
    hours: i64,
    effect: Effect,
}

#[derive(Clone, Debug)]
enum Event {
    Edit(u64),
    EditMaximum(u64),
    Scale(u64),
    Replace(u64, u64),
    Undo(Index),
    RestoreCopy,
    DropRecord,
    Rules(Vec<Rule>),
    Wait(i64),
}

fn event() -> impl Strategy<Value = Event> {
    let (odd, even) = (|| (0..6_u64).prop_map(|half| half * 2 + 1), || (1..6_u64).prop_map(|half| half * 2));
    let effect = prop_oneof![
        even().prop_map(Effect::Floor),
        even().prop_map(Effect::Ceiling),
        even().prop_map(Effect::MinimumCeiling),
        Just(Effect::Sleep)
    ];
    let rule =
        (0..24_i64, 4..23_i64, effect).prop_map(|(opens, hours, effect)| Rule { opens, hours, effect });
    prop_oneof![
        2 => odd().prop_map(Event::Edit),
        1 => odd().prop_map(Event::EditMaximum),
        3 => odd().prop_map(Event::Scale),
        1 => (odd(), odd()).prop_map(|(a, b)| Event::Replace(a.min(b), a.max(b))),
        2 => any::<Index>().prop_map(Event::Undo),
        1 => Just(Event::RestoreCopy),
        1 => Just(Event::DropRecord),
        2 => vec(rule, 0..5).prop_map(Event::Rules),
        4 => (1..12 * HOUR).prop_map(Event::Wait),
    ]
}

struct Life {
    subject: Subject,
    rules: Vec<Rule>,
    now: i64,
    stored: Value,
    low: u64,
    high: u64,
    woken_at: Option<i64>,
    /// The count that it is awake with, unless a floor is higher.
    present: Option<u64>,
    /// The annotations that a rollback may bring back.
    earlier: Vec<Value>,
}

impl Life {
    fn is_autoscaler(&self) -> bool {
        self.subject == Subject::Autoscaler
    }

    fn admit(&self, sent: &Value, old: &Value, now: i64) -> Value {
        let kind = if self.is_autoscaler() { "HorizontalPodAutoscaler" } else { "Deployment" };
        let rule = |(Rule { opens, hours, effect }, name): (&Rule, u32)| {
            let strategy = match effect {
                Effect::Floor(level) => json!({ "static": { "minimumMinReplicas": level } }),
                Effect::MinimumCeiling(level) if self.is_autoscaler() => {
                    json!({ "ceiling": { "minReplicas": level } })
                }
                Effect::Ceiling(level) | Effect::MinimumCeiling(level) => {
                    json!({ "ceiling": { "replicas": level } })
                }
                Effect::Sleep => json!({ "sleep": {} }),
            };
            let schedule = json!({ "type": "cron", "cronExpression": format!("0 {opens} * * *"), "duration": format!("{hours}h") });
            json!({ "name": name, "namespaces": ["shop"], "targetRefs": { "kind": kind, "name": "web" }, "schedule": schedule, "strategy": strategy })
        };
        let settings = json!({ "defaultTimeZone": "UTC", "rules": self.rules.iter().zip(0..).map(rule).collect::<Vec<_>>() });
        admit_by_all("scheduled-scaler", &[settings], sent, Some(old).filter(|old| !old.is_null()), now)
            .unwrap()
    }

    /// Each effect in force, with when its window opened.
    fn open(&self) -> impl Iterator<Item = (Effect, i64)> {
        let hour = self.now / HOUR;
        let open = self.rules.iter().filter(move |rule| (hour - rule.opens) % 24 < rule.hours);
        open.map(move |rule| (rule.effect, (hour - (hour - rule.opens) % 24) * HOUR))
    }

    fn floor(&self) -> u64 {
        self.open()
            .map(|(effect, _)| if let Effect::Floor(level) = effect { level } else { 0 })
            .max()
            .unwrap_or(0)
    }

    fn cap(&self, is_low: bool) -> u64 {
        let caps = self.open().filter_map(|(effect, _)| match effect {
            Effect::Ceiling(cap) => Some(cap),
            Effect::MinimumCeiling(cap) if is_low => Some(cap),
            Effect::Sleep if !self.is_autoscaler() => Some(0),
            _ => None,
        });
        caps.min().unwrap_or(u64::MAX)
    }

    fn expected(&self) -> [Option<u64>; 2] {
        let within = |level: u64, is_low| level.min(self.cap(is_low)).max(self.floor());
        [
            self.present.or(Some(within(self.low, true))),
            self.is_autoscaler().then(|| within(self.high, false)),
        ]
    }

    fn lowering_since(&self) -> Option<i64> {
        self.open().filter(|(effect, _)| !matches!(effect, Effect::Floor(_))).map(|(_, since)| since).min()
    }

    fn scale(&mut self, level: u64) {
        let before = self.subject.levels(&self.stored)[0].unwrap();
        let goes_past_us = before < self.low || before > self.low && level > self.cap(true);
        if self.woken_at.is_some() || level > before && goes_past_us {
            (self.woken_at, self.present) = (self.woken_at.or(Some(self.now)), Some(level));
        } else {
            self.low = level;
        }
        self.stored["spec"]["replicas"] = level.into();
    }

    fn live(&mut self, event: Event) {
        let ([low, high], pointers) = (self.subject.levels(&self.stored), self.subject.pointers());
        let mut sent = self.stored.clone();
        match event {
            Event::Edit(level) if Some(level) != low && (!self.is_autoscaler() || level <= self.high) => {
                *sent.pointer_mut(pointers[0]).unwrap() = level.into();
                (self.low, self.present) = (level, None);
            }
            Event::EditMaximum(level) if high.is_some() && Some(level) >= low => {
                *sent.pointer_mut(pointers[1]).unwrap() = level.into();
                (self.low, self.high) = (self.low.min(level), level);
            }
            Event::Scale(level) if !self.is_autoscaler() && Some(level) != low => {
                self.scale(level);
                sent = self.stored.clone();
            }
            Event::Replace(level, most) if Some(level) != self.present => {
                sent = self.subject.manifest(Some(level), most);
                (self.low, self.high, self.present) = (level, most, None);
            }
            Event::Undo(index) if !self.is_autoscaler() && !self.earlier.is_empty() => {
                sent["metadata"]["annotations"] = index.get(&self.earlier).clone();
            }
            Event::RestoreCopy => (self.stored, self.earlier) = (Value::Null, Vec::new()),
            Event::DropRecord => sent = patched(sent, json!({ "metadata": { "annotations": null } })),
            Event::Rules(rules) => self.rules = rules,
            Event::Wait(seconds) => self.now += seconds,
            _ => {}
        }
        self.woken_at = self.woken_at.filter(|at| self.lowering_since().is_some_and(|since| since <= *at));
        let is_over = self.woken_at.is_none();
        let (floor, cap) = (self.floor(), self.cap(true));
        if let Some(present) = self.present.take_if(|present| is_over || *present < floor) {
            self.low = self.low.max(present);
        }
        if self.present.is_none() && self.woken_at.is_some() {
            self.woken_at.take_if(|_| self.low.max(floor) <= cap);
            self.present = self.woken_at.and(Some(self.low)).filter(|low| *low > floor);
        }

        let mut admitted = self.admit(&sent, &self.stored, self.now);
        let generation = self.stored["metadata"]["generation"].as_u64().unwrap_or(0);
        admitted["metadata"]["generation"] = (generation + 1).into();
        self.earlier.extend(admitted["metadata"].get("annotations").cloned());
        self.stored = admitted;
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_mix_ends_at_the_owners_values(
        subject in select(vec![Subject::Autoscaler, Subject::Replicas, Subject::Replicas]),
        events in vec(event(), 1..40),
    ) {
        let stored = patched(subject.manifest(Some(5), 9), json!({ "metadata": { "generation": 1 } }));
        let mut life = Life { subject, rules: vec![], now: 1_800_000_000, stored, low: 5, high: 9, woken_at: None, present: None, earlier: vec![] };
        for event in events.into_iter().chain([Event::Rules(Vec::new())]) {
            life.live(event);
            let stored = &life.stored;
            prop_assert_eq!(subject.levels(stored), life.expected(), "{}", stored);
            let due = annotation(stored, "scaling-due").map_or(life.now + 1000 * HOUR, |due| parse_now(due).unwrap());
            for at in [life.now, due - 1] {
                prop_assert_eq!(&life.admit(stored, stored, at), stored, "an empty patch before the due time must change nothing");
            }
        }
        prop_assert_eq!(subject.levels(&life.stored)[0], Some(life.low));
        prop_assert!(!life.stored.to_string().contains("wherewhen.policy"), "{}", life.stored);
    }
}
