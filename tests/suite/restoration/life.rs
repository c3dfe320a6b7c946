use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use wherewhen_shared::schedule::instant::parse_now;
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::{admit_by_all, in_turn};
use wherewhen_tests::{annotation, seeded};

use super::subject::{Rule, Subject};

const HOUR: i64 = 3600;
const SUFFIXES: [&str; 2] = ["", ".second"];

type Levels = [Option<u64>; 2];

#[derive(Clone, Debug)]
enum Event {
    /// Changes the lower value in place, as `kubectl edit` does.
    Edit(u64),
    /// The same past admission, as `kubectl scale` does. The waker then looks.
    Unseen(u64),
    /// Sends the owner's whole manifest, as a GitOps sync does.
    Replace(Option<u64>, u64),
    /// The items of the object's list move on by one.
    Reorder,
    NewImage(u8),
    Undo(Index),
    /// The object is deleted, and created again from a backup.
    RestoreCopy,
    DamageRecord(usize, Option<&'static str>),
    Rules(usize, Vec<Rule>),
    Wait(i64),
}

fn event() -> impl Strategy<Value = Event> {
    let odd = || (0..6_u64).prop_map(|half| half * 2 + 1);
    let rule = (0..24_i64, 1..23_i64, 1..6_u64).prop_map(|(opens, hours, half)| Rule {
        opens,
        hours,
        level: half * 2,
    });
    let damage = select(vec![None, Some(""), Some("{"), Some(r#"{"v":1}"#), Some(r#"{"v":99,"fields":{}}"#)]);
    prop_oneof![
        2 => odd().prop_map(Event::Edit),
        1 => odd().prop_map(Event::Unseen),
        1 => (prop::option::of(odd()), odd()).prop_map(|(low, high)| Event::Replace(low, high.max(low.unwrap_or(0)))),
        1 => Just(Event::Reorder),
        1 => (0..3_u8).prop_map(Event::NewImage),
        2 => any::<Index>().prop_map(Event::Undo),
        1 => Just(Event::RestoreCopy),
        1 => (0..2_usize, damage).prop_map(|(install, text)| Event::DamageRecord(install, text)),
        3 => (0..2_usize, vec(rule, 0..3)).prop_map(|(install, rules)| Event::Rules(install, rules)),
        4 => (1..30 * HOUR).prop_map(Event::Wait),
    ]
}

/// A ReplicaSet: it gathers the annotations that its Deployment has while it is current.
struct Revision {
    template: Value,
    annotations: Value,
    owners: Levels,
}

struct Life {
    subject: Subject,
    order: [usize; 2],
    rules: [Vec<Rule>; 2],
    now: i64,
    stored: Value,
    owners: Levels,
    revisions: Vec<Revision>,
}

impl Life {
    fn through(&self, rules: &[Vec<Rule>; 2], sent: &Value, old: Option<&Value>, now: i64) -> Value {
        let installs = self.order.map(|install| {
            patched(
                self.subject.settings(&rules[install]),
                json!({ "instance": SUFFIXES[install].strip_prefix('.') }),
            )
        });
        // An install that runs before another lets go of a field takes it only at the next write.
        let is_alone = rules[1].is_empty() && !format!("{sent}{old:?}").contains(SUFFIXES[1]);
        let admit = if is_alone { admit_by_all } else { in_turn };
        self.subject.stored(admit(self.subject.policy().0, &installs, sent, old, now).unwrap())
    }

    fn touched(&self, now: i64) -> Value {
        self.through(&self.rules, &self.stored, Some(&self.stored), now)
    }

    fn store(&mut self, mut object: Value) {
        let generation = self.stored["metadata"]["generation"].as_u64().unwrap_or(0);
        object["metadata"]["generation"] = (generation + u64::from(object != self.stored)).into();
        let template = object["spec"]["template"].clone();
        let known = self.revisions.extract_if(.., |revision| revision.template == template).next();
        let gathered = object["metadata"].get("annotations").cloned().unwrap_or(json!({}));
        let annotations = patched(known.map_or(json!({}), |known| known.annotations), gathered);
        self.revisions.push(Revision { template, annotations, owners: self.owners });
        self.stored = object;
    }

    fn edited(&mut self, low: u64) -> Value {
        let mut edited = self.stored.clone();
        let [pointer, _] = self.subject.pointers(&edited);
        if self.subject.levels(&edited)[1].is_none_or(|high| low <= high)
            && let Some(value) = edited.pointer_mut(pointer)
        {
            let manifest = self.subject.manifest(Some(low), 0);
            *value = manifest.pointer(self.subject.pointers(&manifest)[0]).unwrap().clone();
            self.owners = [Some(low), self.owners[1].map(|high| high.max(low))];
        }
        edited
    }

    fn undone(&mut self, index: Index) -> Value {
        let (mut sent, earlier) = (self.stored.clone(), self.revisions.len().saturating_sub(1));
        if matches!(self.subject, Subject::Autoscaler | Subject::ListItem) || earlier == 0 {
            return sent;
        }
        let revision = &self.revisions[index.index(earlier)];
        sent["spec"]["template"] = revision.template.clone();
        sent["metadata"]["annotations"] = revision.annotations.clone();
        match self.subject {
            Subject::Memory => self.owners = revision.owners,
            // The revision may have gathered any of the owner's earlier values, but one of ours is none of them.
            Subject::Annotation => {
                let undone = self.through(&self.rules, &sent, Some(&self.stored), self.now);
                self.owners =
                    self.subject.levels(&self.through(&[vec![], vec![]], &undone, Some(&undone), self.now));
                assert!(self.owners[0].is_none_or(|level| level % 2 == 1), "{undone}");
            }
            Subject::Autoscaler | Subject::Replicas | Subject::ListItem => {}
        }
        sent
    }

    fn live(&mut self, event: Event) {
        let mut sent = self.stored.clone();
        match event {
            Event::Edit(low) => sent = self.edited(low),
            Event::Unseen(low) => {
                sent = self.edited(low);
                // The controller gets no time to make a ReplicaSet of it.
                let generation = sent["metadata"]["generation"].as_u64().unwrap();
                sent["metadata"]["generation"] = (generation + 1).into();
                self.stored = sent.clone();
            }
            Event::Replace(low, high) => {
                sent = self.subject.manifest(low, high);
                self.owners = self.subject.levels(&sent);
            }
            Event::Reorder => {
                if let Some(Value::Array(items)) = sent.pointer_mut("/spec/sets") {
                    items.rotate_left(1);
                }
            }
            Event::NewImage(image) => {
                sent["spec"]["template"]["metadata"] = json!({ "labels": { "image": image } })
            }
            Event::Undo(index) => sent = self.undone(index),
            Event::RestoreCopy => (self.stored, self.revisions) = (Value::Null, Vec::new()),
            Event::DamageRecord(install, text) => {
                let key =
                    format!("wherewhen.policy/{}-baseline{}", self.subject.policy().1, SUFFIXES[install]);
                sent = patched(sent, json!({ "metadata": { "annotations": { key: text } } }));
            }
            Event::Rules(install, rules) => self.rules[install] = rules,
            Event::Wait(seconds) => self.now += seconds,
        }
        self.store(self.through(
            &self.rules,
            &sent,
            Some(&self.stored).filter(|old| !old.is_null()),
            self.now,
        ));
        // As the waker does, where one install may have let go of what the other waits for.
        if self.rules.iter().any(|rules| !rules.is_empty()) {
            self.store(self.touched(self.now));
        }
    }

    /// Whichever install has the field, it is never the owner's while one of them would change it.
    fn acceptable(&self) -> Vec<Levels> {
        let is_open = |rule: &&Rule| (self.now / HOUR - rule.opens) % 24 < rule.hours;
        let floors = self.rules.iter().map(|rules| rules.iter().filter(is_open).map(|rule| rule.level).max());
        let mut outcomes: Vec<_> = floors.map(|floor| self.subject.expected(self.owners, floor)).collect();
        if outcomes.iter().any(|levels| *levels != self.owners) {
            outcomes.retain(|levels| *levels != self.owners);
        }
        outcomes
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_owners_values_come_back(
        subject in select(vec![Subject::Autoscaler, Subject::Replicas, Subject::Memory, Subject::Annotation, Subject::ListItem]),
        order in Just([0, 1]).prop_shuffle(),
        events in vec(event(), 1..30),
    ) {
        let manifest = subject.manifest(Some(3), 7);
        let owners = subject.levels(&manifest);
        let mut life = Life { subject, order, rules: [vec![], vec![]], now: 1_800_000_000, stored: Value::Null, owners, revisions: vec![] };
        life.store(manifest);
        for event in events.into_iter().chain([0, 1].map(|install| Event::Rules(install, Vec::new()))) {
            life.live(event);
            let (stored, [low, high]) = (&life.stored, subject.levels(&life.stored));
            prop_assert!(life.acceptable().contains(&[low, high]), "the owner has {:?}: {stored}", life.owners);
            prop_assert!(high.is_none() || low <= high);

            let due_times = SUFFIXES.map(|suffix| annotation(stored, &format!("{}-due{suffix}", subject.policy().1)).map(|due| parse_now(due).unwrap()));
            prop_assert_eq!(due_times.map(|due| due.is_none()), life.rules.each_ref().map(Vec::is_empty));
            let due = due_times.into_iter().flatten().min();
            let last_quiet = due.unwrap_or(life.now + 1000 * HOUR) - 1;
            for at in [life.now, life.now.midpoint(last_quiet), last_quiet] {
                prop_assert_eq!(&life.touched(at), stored, "an empty patch before the due time must change nothing");
            }
            prop_assert!(due.is_none_or(|due| life.touched(due) != *stored));
        }
        prop_assert!(!life.stored.to_string().contains("wherewhen.policy"), "{}", life.stored);
        if subject == Subject::ListItem {
            let items = |object: &Value| object["spec"]["sets"].as_array().unwrap().iter().map(Value::to_string).collect::<BTreeSet<_>>();
            prop_assert_eq!(items(&life.stored), items(&subject.manifest(life.owners[0], 0)));
        }
    }
}
