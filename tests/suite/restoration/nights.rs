//! What an owner may count on, under floors, ceilings and sleep, whoever writes and whenever the policy is away:
//!
//! 1. Once no rule is in force, the object has the count that its owner last wrote, but for an [`Exception`].
//! 2. It is never below a floor, and is above a ceiling only if someone has scaled it.
//! 3. Scaling it up stands.
//! 4. Nothing changes before its due time.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use wherewhen_shared::schedule::instant::{format_utc, parse_now};
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::admit_by_all;
use wherewhen_tests::{annotation, seeded};

use super::subject::Subject;

const HOUR: i64 = 3600;
const MAXIMUM: u64 = 12;

/// The writes after which an earlier count may come back. `docs/baselines.md` lists the same.
#[derive(Clone, Copy, Debug)]
enum Exception {
    /// The owner writes the very count that a rule asks for.
    EditToWhatARuleAsks,
    /// The owner writes the count that someone has scaled it to.
    EditToWhatItWasScaledTo,
    /// `kubectl scale` while a rule is in force is for that window.
    ScaleInAWindow,
    /// A rollback in an outage brings an earlier record, which cannot always be told from the present one.
    RollbackInAnOutage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    Floor(u64),
    Ceiling(u64),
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
    Replace(u64),
    Scale(u64),
    Undo(Index),
    RestoreBackup,
    DropAnnotations,
    Rules(Vec<Rule>),
    Wait(i64),
    PolicyIsAway(bool),
}

fn event() -> impl Strategy<Value = Event> {
    let effect = prop_oneof![
        (1..7_u64).prop_map(Effect::Floor),
        (1..7_u64).prop_map(Effect::Ceiling),
        Just(Effect::Sleep)
    ];
    let rule =
        (0..24_i64, 4..23_i64, effect).prop_map(|(opens, hours, effect)| Rule { opens, hours, effect });
    prop_oneof![
        3 => (0..9_u64).prop_map(Event::Edit),
        1 => (0..9_u64).prop_map(Event::Replace),
        3 => (0..9_u64).prop_map(Event::Scale),
        2 => any::<Index>().prop_map(Event::Undo),
        1 => Just(Event::RestoreBackup),
        1 => Just(Event::DropAnnotations),
        2 => vec(rule, 0..4).prop_map(Event::Rules),
        5 => (1..12 * HOUR).prop_map(Event::Wait),
        2 => prop::bool::weighted(0.4).prop_map(Event::PolicyIsAway),
    ]
}

/// An API server with one object, the policy and the waker.
struct Cluster {
    subject: Subject,
    rules: Vec<Rule>,
    now: i64,
    is_away: bool,
    stored: Value,
    /// The annotations that a rollback may bring back.
    revisions: Vec<Value>,
}

impl Cluster {
    fn count(&self) -> u64 {
        self.subject.levels(&self.stored)[0].unwrap()
    }

    fn with_count(&self, count: u64) -> Value {
        let mut object = self.stored.clone();
        *object.pointer_mut(self.subject.pointers(&self.stored)[0]).unwrap() = count.into();
        object
    }

    fn is_ruled(&self) -> bool {
        annotation(&self.stored, "scaling-rules").is_some()
    }

    fn open(&self) -> impl Iterator<Item = Effect> {
        let open = self.rules.iter().filter(|rule| (self.now / HOUR - rule.opens) % 24 < rule.hours);
        let acts = |effect: &Effect| *effect != Effect::Sleep || self.subject == Subject::Replicas;
        open.map(|rule| rule.effect).filter(acts)
    }

    fn floor(&self) -> u64 {
        self.open().map(|effect| if let Effect::Floor(count) = effect { count } else { 0 }).max().unwrap_or(0)
    }

    fn ceiling(&self) -> Option<u64> {
        let ceiling = |effect| match effect {
            Effect::Floor(_) => None,
            Effect::Ceiling(count) => Some(count),
            Effect::Sleep => Some(0),
        };
        self.open().filter_map(ceiling).min()
    }

    fn admit(&self, sent: &Value, old: Option<&Value>, now: i64) -> Value {
        let rule = |(Rule { opens, hours, effect }, name): (&Rule, u32)| {
            let strategy = match effect {
                Effect::Floor(count) => json!({ "static": { "minimumMinReplicas": count } }),
                Effect::Ceiling(count) => json!({ "ceiling": { "replicas": count } }),
                Effect::Sleep => json!({ "sleep": {} }),
            };
            let schedule = json!({ "type": "cron", "cronExpression": format!("0 {opens} * * *"), "duration": format!("{hours}h") });
            json!({ "name": name, "namespaces": ["shop"], "targetRefs": { "kind": sent["kind"], "name": "web" }, "schedule": schedule, "strategy": strategy })
        };
        let rules: Vec<_> = self.rules.iter().zip(0..).map(rule).collect();
        let settings = json!({ "defaultTimeZone": "UTC", "rules": rules });
        admit_by_all("scheduled-scaler", &[settings], sent, old, now).unwrap()
    }

    /// Whether the write is stored. The guard refuses one in an outage that loses the record and keeps the count.
    fn update(&mut self, mut sent: Value) -> bool {
        let keeps_count = self.subject.levels(&sent)[0] == Some(self.count());
        let record = annotation(&self.stored, "scaling-baseline");
        if self.is_away && keeps_count && record.is_some() && record != annotation(&sent, "scaling-baseline")
        {
            return false;
        }
        if !keeps_count {
            sent["metadata"]["managedFields"][0] = count_manager(Value::Null);
        }
        let admitted = if self.is_away { sent } else { self.admit(&sent, Some(&self.stored), self.now) };
        self.store(admitted);
        true
    }

    fn scale(&mut self, count: u64) {
        let mut scaled = self.with_count(count);
        scaled["metadata"]["managedFields"][0] = count_manager("scale".into());
        self.store(scaled);
    }

    fn store(&mut self, mut object: Value) {
        let generation = self.stored["metadata"]["generation"].as_u64().unwrap_or(0);
        object["metadata"]["generation"] = (generation + 1).into();
        self.revisions.push(object["metadata"]["annotations"].clone());
        self.stored = object;
    }

    fn undone(&self, revision: Index) -> Value {
        let mut sent = patched(self.stored.clone(), json!({ "metadata": { "annotations": null } }));
        let annotations = revision.get(&self.revisions);
        let fields =
            json!({ "f:metadata": { "f:annotations": { "f:wherewhen.policy/scaling-baseline": {} } } });
        sent["metadata"]["managedFields"][1] =
            json!({ "manager": "kubectl", "time": format_utc(self.now), "fieldsV1": fields });
        patched(sent, json!({ "metadata": { "annotations": annotations } }))
    }
}

fn count_manager(subresource: Value) -> Value {
    json!({ "manager": "owner", "subresource": subresource, "fieldsV1": { "f:spec": { "f:replicas": {} } } })
}

/// What the owner may find once no rule is in force.
#[derive(Debug)]
struct Owner {
    counts: BTreeSet<u64>,
    /// The same when the policy last saw the object, which is all that it can know of.
    counts_when_seen: BTreeSet<u64>,
    ever: BTreeSet<u64>,
    /// The counts that rules asked for then.
    asked: BTreeSet<u64>,
    has_scaled: bool,
    exceptions: Vec<Exception>,
}

impl Owner {
    fn writes(&mut self, count: u64, exception: Option<Exception>) {
        self.ever.insert(count);
        match exception {
            None => self.counts.clear(),
            Some(Exception::RollbackInAnOutage) => self.counts.extend(&self.ever),
            Some(_) => self.counts.extend(&self.counts_when_seen),
        }
        self.exceptions.extend(exception);
        self.counts.insert(count);
    }

    fn edits(&mut self, count: u64, sent: Value, cluster: &mut Cluster) {
        let is_asked_now = count == cluster.floor() && count > 0 || Some(count) == cluster.ceiling();
        let exception = if self.asked.contains(&count) || is_asked_now && cluster.is_ruled() {
            Some(Exception::EditToWhatARuleAsks)
        } else if self.has_scaled && count == cluster.count() {
            Some(Exception::EditToWhatItWasScaledTo)
        } else if cluster.is_away && matches!(self.exceptions.last(), Some(Exception::RollbackInAnOutage)) {
            Some(Exception::RollbackInAnOutage)
        } else {
            None
        };
        if cluster.update(sent) {
            self.writes(count, exception);
        }
    }

    fn acts(&mut self, event: &Event, cluster: &mut Cluster) {
        let is_workload = cluster.subject == Subject::Replicas;
        let maximum = cluster.subject.levels(&cluster.stored)[1];
        let is_valid = |count: u64| is_workload || (1..=maximum.unwrap()).contains(&count);
        match *event {
            Event::Edit(count) if is_valid(count) => self.edits(count, cluster.with_count(count), cluster),
            Event::Replace(count) if is_workload || count > 0 => {
                let kept =
                    json!({ "metadata": { "managedFields": cluster.stored["metadata"]["managedFields"] } });
                self.edits(count, patched(cluster.subject.manifest(Some(count), MAXIMUM), kept), cluster);
            }
            Event::Scale(count) if is_workload && count != cluster.count() => {
                self.has_scaled |= cluster.is_ruled();
                self.writes(count, cluster.is_ruled().then_some(Exception::ScaleInAWindow));
                cluster.scale(count);
            }
            Event::Undo(revision) if is_workload => {
                let is_stored = cluster.update(cluster.undone(revision));
                if is_stored && cluster.is_away {
                    self.writes(cluster.count(), Some(Exception::RollbackInAnOutage));
                    self.has_scaled = true;
                }
            }
            Event::DropAnnotations => {
                cluster
                    .update(patched(cluster.stored.clone(), json!({ "metadata": { "annotations": null } })));
            }
            Event::RestoreBackup if !cluster.is_away => {
                let backup = std::mem::take(&mut cluster.stored);
                cluster.revisions.clear();
                cluster.store(cluster.admit(&backup, None, cluster.now));
            }
            Event::Rules(ref rules) => cluster.rules = rules.clone(),
            Event::Wait(seconds) => cluster.now += seconds,
            Event::PolicyIsAway(is_away) => cluster.is_away = is_away && is_workload,
            _ => {}
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn the_owners_last_count_comes_back(
        subject in select(vec![Subject::Autoscaler, Subject::Replicas, Subject::Replicas, Subject::Replicas]),
        events in vec(event(), 1..40),
    ) {
        let managers = json!({ "metadata": { "managedFields": [count_manager(Value::Null), {}] } });
        let mut cluster = Cluster { subject, rules: vec![], now: 1_800_000_000, is_away: false, stored: Value::Null, revisions: vec![] };
        cluster.store(patched(subject.manifest(Some(5), MAXIMUM), managers));
        let counts = BTreeSet::from([5]);
        let mut owner = Owner { counts_when_seen: counts.clone(), ever: counts.clone(), counts, asked: BTreeSet::new(), has_scaled: false, exceptions: vec![] };

        for event in events.into_iter().chain([Event::PolicyIsAway(false), Event::Rules(Vec::new())]) {
            let before = cluster.count();
            owner.acts(&event, &mut cluster);
            if cluster.is_away {
                continue;
            }
            cluster.update(cluster.stored.clone());
            let count = cluster.count();
            let stored = &cluster.stored;

            if cluster.open().next().is_none() {
                prop_assert!(owner.counts.contains(&count), "law 1: {owner:?}\n{stored}");
                prop_assert_eq!(annotation(stored, "scaling-baseline"), None);
                prop_assert!(subject.levels(stored)[1].is_none_or(|maximum| maximum == MAXIMUM), "{stored}");
                owner.counts = BTreeSet::from([count]);
                owner.has_scaled = false;
            }
            let most = cluster.ceiling().filter(|_| !owner.has_scaled).unwrap_or(u64::MAX).max(cluster.floor());
            prop_assert!((cluster.floor()..=most).contains(&count), "law 2: {stored}");
            if let Event::Scale(scaled) = event && scaled > before && subject == Subject::Replicas {
                prop_assert_eq!(count, scaled, "law 3: {}", stored);
            }
            let due = annotation(stored, "scaling-due").map_or(cluster.now + 1000 * HOUR, |due| parse_now(due).unwrap());
            for at in [cluster.now, due - 1] {
                prop_assert_eq!(&cluster.admit(stored, Some(stored), at), stored, "law 4");
            }

            owner.counts_when_seen = owner.counts.clone();
            owner.asked = cluster.ceiling().into_iter().chain(Some(cluster.floor()).filter(|floor| *floor > 0)).collect();
            owner.exceptions.clear();
        }
        prop_assert!(!cluster.stored["metadata"]["annotations"].to_string().contains("wherewhen.policy"), "{}", cluster.stored);
    }
}
