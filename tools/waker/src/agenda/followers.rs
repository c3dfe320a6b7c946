//! An autoscaler is lowered only as far as its workload allows, so it is looked at when that changes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::object::{Key, Summary};

/// The policy server keeps what it has read for 5 s, so a look at once may still go by the earlier workload.
const AGAIN_AFTER: Duration = Duration::from_secs(7);

/// A namespace, and a [`Summary::reference`] in it.
type Workload = (Arc<str>, u64);

#[derive(Default)]
pub struct Followers {
    by_workload: BTreeMap<Workload, BTreeSet<Key>>,
    later: VecDeque<(Instant, Workload)>,
}

impl Followers {
    /// Takes in a change to any object, and gives the autoscalers to look at now.
    pub fn observe(
        &mut self,
        key: &Key,
        before: Option<&Summary>,
        after: Option<&Summary>,
        now: Instant,
    ) -> Vec<Key> {
        let workload = |reference: u64| (Arc::clone(&key.namespace), reference);
        let followed = before.and_then(|summary| summary.follows);
        let follows = after.and_then(|summary| summary.follows);
        if followed != follows {
            self.forget(key, before);
            if let Some(reference) = follows {
                self.by_workload.entry(workload(reference)).or_default().insert(key.clone());
                // The workload may have changed just before.
                self.later.push_back((now + AGAIN_AFTER, workload(reference)));
            }
        }

        let state = |summary: &Summary| (summary.inputs, summary.managed, summary.edits);
        let Some(changed) = after.or(before).map(|summary| workload(summary.reference)) else {
            return Vec::new();
        };
        if before.map(state) == after.map(state) || !self.by_workload.contains_key(&changed) {
            return Vec::new();
        }
        self.later.push_back((now + AGAIN_AFTER, changed.clone()));
        self.of(&changed).collect()
    }

    pub fn forget(&mut self, key: &Key, summary: Option<&Summary>) {
        let Some(reference) = summary.and_then(|summary| summary.follows) else { return };
        let workload = (Arc::clone(&key.namespace), reference);
        if self.by_workload.get_mut(&workload).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
            self.by_workload.remove(&workload);
        }
    }

    fn of(&self, workload: &Workload) -> impl Iterator<Item = Key> {
        self.by_workload.get(workload).into_iter().flatten().cloned()
    }

    pub fn next_moment(&self) -> Option<Instant> {
        self.later.front().map(|(at, _)| *at)
    }

    /// The autoscalers whose second look has come.
    pub fn take_ready(&mut self, now: Instant) -> Vec<Key> {
        let ready = self.later.partition_point(|(at, _)| *at <= now);
        let workloads: BTreeSet<_> = self.later.drain(..ready).map(|(_, workload)| workload).collect();
        workloads.iter().flat_map(|workload| self.of(workload)).collect()
    }
}
