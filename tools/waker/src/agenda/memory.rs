//! Keeps the agenda within its memory. The namespaces that take the most give way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::entry::{Entry, State};
use crate::watching::{InstallState, KeptLabels, Key, Object, RuleObject};

/// What the allocator adds to each text or list, on average.
const PER_ALLOCATION: usize = 24;
/// An object's places in the agenda's maps, which are half full, and in the lists that a sweep makes.
const PLACES: usize = 420;
/// An ordinary object has no more in annotations and labels.
const ORDINARY_DETAILS: usize = 1024;
const FEWEST_INSTALLS: usize = 4;
/// Making room takes a pass over every object, so it frees one part in this many at a time.
const FREED_PARTS: usize = 16;

#[derive(Default)]
pub struct Memory {
    pub limit: Option<usize>,
    pub taken: usize,
    /// The resources that must be listed again for a sweep to reach all their objects.
    pub incomplete: BTreeSet<usize>,
    /// How many objects were evicted, by namespace, since that was last reported.
    pub evicted: BTreeMap<Arc<str>, u64>,
    /// Evicted objects that a new list has brought back, and that wait for their dry run.
    pub relisted: Vec<Key>,
    pub forgotten: Forgotten,
}

/// What `--once` must still know of the evicted objects.
#[derive(Default)]
pub struct Forgotten {
    pub has_unfinished: bool,
    pub has_baseline: bool,
}

impl Forgotten {
    pub fn add(&mut self, entry: &Entry) {
        let is_finished = entry.state == State::Idle;
        self.has_unfinished |= !is_finished;
        self.has_baseline |= entry.object.has_baseline();
    }
}

impl Memory {
    /// How many bytes each namespace must give up. `entries` are sorted.
    pub fn excess<'e>(&self, entries: impl Iterator<Item = (&'e Key, &'e Entry)>) -> Vec<(Arc<str>, usize)> {
        let Some(limit) = self.limit.filter(|limit| self.taken > *limit) else { return Vec::new() };
        let mut namespaces: Vec<(Arc<str>, usize)> = Vec::new();
        for (key, entry) in entries {
            match namespaces.last_mut() {
                Some((name, taken)) if *name == key.namespace => *taken += bytes(key, entry),
                _ => namespaces.push((Arc::clone(&key.namespace), bytes(key, entry))),
            }
        }
        let share =
            fair_share(namespaces.iter().map(|(_, taken)| *taken).collect(), limit - limit / FREED_PARTS);
        namespaces
            .into_iter()
            .filter(|(_, taken)| *taken > share)
            .map(|(name, taken)| (name, taken - share))
            .collect()
    }

    /// The lowest is evicted first. Objects with no due time go before others, since a sweep serves those as well.
    pub fn priority(&self, key: &Key, entry: &Entry) -> impl Ord + use<> {
        let object = &entry.object;
        let is_relisted = self.relisted.contains(key);
        (
            is_relisted,
            object.rule.is_some(),
            object.due().map(Reverse),
            entry.is_queued_or_in_flight(),
            !entry.is_unmatched,
        )
    }
}

/// The most that each may keep, if all together may keep `total`.
fn fair_share(mut wants: Vec<usize>, mut total: usize) -> usize {
    wants.sort_unstable();
    for (want, sharers) in wants.iter().zip((1..=wants.len()).rev()) {
        if *want > total / sharers {
            return total / sharers;
        }
        total -= want;
    }
    usize::MAX
}

fn allocated(bytes: usize) -> usize {
    if bytes == 0 { 0 } else { bytes + PER_ALLOCATION }
}

pub fn bytes(key: &Key, entry: &Entry) -> usize {
    let Entry { object, refusal, matches, .. } = entry;
    let parts = [
        size_of::<Entry>(),
        key.namespace.len(),
        key.name.len(),
        object.version.len(),
        object.uid.len(),
        // The status index has a place for each rule object too.
        object.rule.as_deref().map_or(0, |rule| size_of_val(rule) + PLACES / 2),
        refusal.as_deref().map_or(0, str::len),
        matches.as_deref().map_or(0, size_of_val),
    ];
    let details = details(object);
    // What may be dropped counts twice, since the allocator can use only some of the gaps that it leaves.
    let gaps = details.saturating_sub(ORDINARY_DETAILS);
    PLACES + parts.into_iter().map(allocated).sum::<usize>() + details + gaps
}

/// What an owner decides the size of.
fn details(object: &Object) -> usize {
    let of_install = |install: &InstallState| {
        let lengths = install.record.lengths().chain([install.id.instance.len(), install.rules.len()]);
        size_of::<InstallState>() + lengths.map(allocated).sum::<usize>()
    };
    let of_rule = |rule: &RuleObject| {
        let kinds = rule.aim.kinds().iter().map(|kind| size_of::<String>() + allocated(kind.len()));
        allocated(rule.selector.len()) + kinds.sum::<usize>() + allocated(rule.aim.name().map_or(0, str::len))
    };
    object.installs.iter().map(of_install).sum::<usize>()
        + allocated(object.labels.as_ref().map_or(0, KeptLabels::bytes))
        + object.rule.as_deref().map_or(0, of_rule)
}

/// A large object loses details until it is an ordinary one. It is still woken.
pub fn shrink(object: &mut Object) {
    for drop_details in [drop_fields, drop_installs, drop_names] {
        if details(object) > ORDINARY_DETAILS {
            drop_details(object);
        }
    }
}

/// Events then name fewer values.
fn drop_fields(object: &mut Object) {
    object.installs.iter_mut().for_each(|install| install.record.forget_fields());
}

/// Those that have an owner's values stay, and then those that are due first.
fn drop_installs(object: &mut Object) {
    let installs = &mut object.installs;
    installs.sort_by_key(|install| (Reverse(install.has_baseline), install.due.is_none(), install.due));
    // A new list: the old one, cut in place, would leave a gap too small for the next of its size.
    *installs = installs.drain(..).take(FEWEST_INSTALLS).collect();
    installs.sort_by(|a, b| a.id.cmp(&b.id));
}

/// The counts by rule then miss this object.
fn drop_names(object: &mut Object) {
    object.installs.iter_mut().for_each(|install| install.rules = Box::default());
    object.rule.iter_mut().for_each(|rule| rule.selector = Box::default());
    object.labels = None;
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use super::*;
    use crate::clock::WallTime;

    const RECORD: &str = r#"{"v":1,"fields":{"replicas":{"was":2,"wrote":9}}}"#;

    fn annotated(installs: usize, rules: &str) -> Object {
        let mut annotations = Map::new();
        for number in 0..installs {
            let due = format!("20{}-01-01T00:00:00Z", 60 - number);
            for (key, value) in [("baseline", RECORD), ("rules", rules), ("due", &due)] {
                annotations.insert(format!("wherewhen.policy/scaling-{key}.i{number}"), value.into());
            }
        }
        let metadata = json!({ "labels": { "app": "web" }, "annotations": annotations });
        Object::of("Deployment", &serde_json::from_value(metadata).unwrap(), None)
    }

    #[test]
    fn shrinking_costs_a_large_object_its_details_and_an_ordinary_one_nothing() {
        let (mut ordinary, mut large) = (annotated(1, "peak"), annotated(16, &"a-rule,".repeat(200)));
        assert!(details(&large) > 4 * ORDINARY_DETAILS);
        shrink(&mut large);
        assert_eq!(large.due_times().min(), "2045-01-01T00:00:00Z".parse::<WallTime>().ok());
        assert!(large.has_baseline() && details(&large) <= ORDINARY_DETAILS);
        shrink(&mut ordinary);
        assert_eq!(ordinary, annotated(1, "peak"));
    }
}
