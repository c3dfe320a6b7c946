//! Objects that need a dry run when another changes, as an autoscaler is lowered only as far as its workload allows.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::watching::{Key, Object};

/// The policy server keeps what it has read for 5 s, so a dry run at once may still go by the earlier object.
const AGAIN_AFTER: Duration = Duration::from_secs(7);

/// A namespace, and a [`Object::reference`] in it.
type Dependency = (Arc<str>, u64);

#[derive(Default)]
pub struct Dependents {
    by_dependency: BTreeMap<Dependency, BTreeSet<Key>>,
    later: VecDeque<(Instant, Dependency)>,
}

impl Dependents {
    /// Takes in a change to any object, and gives those that depend on it.
    pub fn observe(
        &mut self,
        key: &Key,
        before: Option<&Object>,
        after: Option<&Object>,
        now: Instant,
    ) -> Vec<Key> {
        let dependency = |reference: u64| (Arc::clone(&key.namespace), reference);
        let earlier = before.and_then(|object| object.dependency);
        let present = after.and_then(|object| object.dependency);
        if earlier != present {
            self.forget(key, before);
            if let Some(reference) = present {
                self.by_dependency.entry(dependency(reference)).or_default().insert(key.clone());
                // That object may have changed just before.
                self.later.push_back((now + AGAIN_AFTER, dependency(reference)));
            }
        }

        let state = |object: &Object| (object.inputs, object.managed, object.edits);
        let Some(changed) = after.or(before).map(|object| dependency(object.reference)) else {
            return Vec::new();
        };
        if before.map(state) == after.map(state) || !self.by_dependency.contains_key(&changed) {
            return Vec::new();
        }
        self.later.push_back((now + AGAIN_AFTER, changed.clone()));
        self.of(&changed).collect()
    }

    pub fn forget(&mut self, key: &Key, object: Option<&Object>) {
        let Some(reference) = object.and_then(|object| object.dependency) else { return };
        let dependency = (Arc::clone(&key.namespace), reference);
        if self.by_dependency.get_mut(&dependency).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
            self.by_dependency.remove(&dependency);
        }
    }

    fn of(&self, dependency: &Dependency) -> impl Iterator<Item = Key> {
        self.by_dependency.get(dependency).into_iter().flatten().cloned()
    }

    pub fn next_moment(&self) -> Option<Instant> {
        self.later.front().map(|(at, _)| *at)
    }

    /// Those whose second dry run has come.
    pub fn take_ready(&mut self, now: Instant) -> Vec<Key> {
        let ready = self.later.partition_point(|(at, _)| *at <= now);
        let dependencies: BTreeSet<_> = self.later.drain(..ready).map(|(_, dependency)| dependency).collect();
        dependencies.iter().flat_map(|dependency| self.of(dependency)).collect()
    }
}
