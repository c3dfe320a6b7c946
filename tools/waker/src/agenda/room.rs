//! Keeps the agenda within its memory. The namespaces that take the most give way.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Agenda, Room};
use crate::clock::Now;
use crate::footprint;
use crate::object::{Key, Summary};
use crate::tracked::{Cause, State, Tracked};

/// Making room takes a pass over every object, so it frees one part in this many at a time.
const FREED_PARTS: usize = 16;
/// How many objects of a further list may wait for their look.
const MOST_VISITORS: usize = 8;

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

/// The least is left out first: a sweep finds an object with no due time as well as the agenda would.
fn worth(tracked: &Tracked) -> impl Ord + use<> {
    let due = tracked.summary.attended().filter_map(|stamp| stamp.due).min();
    let is_busy = matches!(tracked.state, State::Queued(_) | State::InFlight(_));
    (tracked.summary.rule.is_some(), due.map(Reverse), is_busy, !tracked.is_unmatched)
}

impl Agenda {
    pub fn within(bytes: usize) -> Self {
        Self { room: Room { limit: Some(bytes), ..Room::default() }, ..Self::default() }
    }

    pub(super) fn make_room(&mut self, now: Now) {
        let Some(limit) = self.room.limit.filter(|limit| self.room.taken > *limit) else { return };
        let mut namespaces: Vec<(Arc<str>, usize)> = Vec::new();
        for (key, tracked) in &self.objects {
            match namespaces.last_mut() {
                Some((name, bytes)) if *name == key.namespace => *bytes += footprint::bytes(key, tracked),
                _ => namespaces.push((Arc::clone(&key.namespace), footprint::bytes(key, tracked))),
            }
        }
        let target = limit - limit / FREED_PARTS;
        let share = fair_share(namespaces.iter().map(|(_, bytes)| *bytes).collect(), target);
        for (name, bytes) in namespaces.into_iter().filter(|(_, bytes)| *bytes > share) {
            self.free(name, bytes - share, now);
        }
    }

    /// Details go before objects do.
    fn free(&mut self, namespace: Arc<str>, bytes: usize, now: Now) {
        let (target, mut keys) = (self.room.taken - bytes, self.keys_in(&Some(namespace), |_| true));
        keys.sort_by_cached_key(|key| {
            (self.room.visitors.contains(key), self.objects.get(key).map(Box::as_ref).map(worth))
        });
        for key in &keys {
            if self.room.taken > target {
                self.update(key, now, |tracked| footprint::shrink(&mut tracked.summary));
            }
        }
        for key in &keys {
            if self.room.taken > target {
                self.remove(key, now);
                self.room.incomplete.insert(key.resource);
                *self.room.left_out.entry(Arc::clone(&key.namespace)).or_default() += 1;
            }
        }
    }

    /// How many objects were left out since this was last asked, by namespace.
    pub fn take_left_out(&mut self) -> impl Iterator<Item = (Arc<str>, u64)> + use<> {
        std::mem::take(&mut self.room.left_out).into_iter()
    }

    /// The resources that must be listed for a sweep to reach all their objects.
    pub fn take_incomplete(&mut self) -> BTreeSet<usize> {
        std::mem::take(&mut self.room.incomplete)
    }

    pub fn mark_incomplete(&mut self, resource: usize) {
        self.room.incomplete.insert(resource);
    }

    /// Takes in an object of such a list, unless it is known.
    pub fn revisit(&mut self, key: &Key, summary: Summary, now: Now) {
        if !self.objects.contains_key(key) {
            self.room.visitors.push(key.clone());
            self.observe(key, Some(summary), now);
            self.update(key, now, |tracked| tracked.look_at(Cause::Sweep));
        }
    }

    /// If the list ran ahead of the looks, its objects would be left out again unseen.
    pub fn takes_visitors(&mut self) -> bool {
        let is_waiting = |key: &Key| {
            self.objects.get(key).is_some_and(|tracked| matches!(tracked.state, State::Queued(_)))
        };
        self.room.visitors.retain(is_waiting);
        self.room.visitors.len() < MOST_VISITORS
    }
}
