//! Who goes next: by urgency, and in turn among namespaces.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use crate::object::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Scaling,
    Annotations,
    Sweep,
}

#[derive(Default)]
struct Turns {
    waiting: BTreeMap<Arc<str>, BTreeSet<Key>>,
    last_served: Option<Arc<str>>,
}

impl Turns {
    fn pop(&mut self) -> Option<Key> {
        let next =
            self.last_served.clone().and_then(|last| self.waiting.range((Excluded(last), Unbounded)).next());
        let key = next.or(self.waiting.first_key_value())?.1.first()?.clone();
        self.remove(&key);
        self.last_served = Some(key.namespace.clone());
        Some(key)
    }

    fn remove(&mut self, key: &Key) {
        if self.waiting.get_mut(&key.namespace).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
            self.waiting.remove(&key.namespace);
        }
    }
}

#[derive(Default)]
pub struct Queue {
    lanes: BTreeMap<Lane, Turns>,
    served: u64,
}

impl Queue {
    pub fn push(&mut self, lane: Lane, key: Key) {
        self.lanes.entry(lane).or_default().waiting.entry(key.namespace.clone()).or_default().insert(key);
    }

    pub fn remove(&mut self, key: &Key) {
        self.lanes.values_mut().for_each(|turns| turns.remove(key));
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.values().all(|turns| turns.waiting.is_empty())
    }

    /// Scaling goes first, but the other lanes keep a small share, or forged scaling due times
    /// could starve them.
    pub fn pop(&mut self) -> Option<Key> {
        let favoured = match self.served % 16 {
            15 => Lane::Sweep,
            3 | 7 | 11 => Lane::Annotations,
            _ => Lane::Scaling,
        };
        let key = [favoured, Lane::Scaling, Lane::Annotations, Lane::Sweep]
            .iter()
            .find_map(|lane| self.lanes.get_mut(lane)?.pop())?;
        self.served += 1;
        Some(key)
    }
}
