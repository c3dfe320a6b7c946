//! The requests that rules hold back and add, by namespace.

use std::collections::{BTreeMap, BTreeSet};

use crate::agenda::Agenda;

/// Each has four series, and the waker's memory is bounded.
const MOST_NAMESPACES: usize = 5_000;

/// Of one resource.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Balance {
    pub held_back: u64,
    pub added: u64,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Savings {
    pub millicores: Balance,
    pub bytes: Balance,
}

impl Balance {
    fn add(&mut self, change: i64) {
        let side = if change < 0 { &mut self.held_back } else { &mut self.added };
        *side = side.saturating_add(change.unsigned_abs());
    }
}

/// A workload's replicas count once: by its own figures if a rule holds them, and else by an autoscaler's.
pub fn by_namespace(agenda: &Agenda) -> BTreeMap<&str, Savings> {
    let own =
        agenda.entries().filter(|(_, entry)| entry.requests.replicas_of == Some(entry.object.reference));
    let mut counted: BTreeSet<_> =
        own.map(|(key, entry)| (&*key.namespace, entry.object.reference)).collect();
    let mut namespaces: BTreeMap<&str, Savings> = BTreeMap::new();
    for (key, entry) in agenda.entries() {
        let namespace = &*key.namespace;
        let requests = entry.requests;
        let other_workload = requests.replicas_of.filter(|workload| *workload != entry.object.reference);
        let is_repeated = other_workload.is_some_and(|workload| !counted.insert((namespace, workload)));
        let is_nothing = requests.millicores == 0 && requests.bytes == 0;
        let has_room = namespaces.len() < MOST_NAMESPACES || namespaces.contains_key(namespace);
        if has_room && !is_repeated && !is_nothing {
            let savings = namespaces.entry(namespace).or_default();
            savings.millicores.add(requests.millicores);
            savings.bytes.add(requests.bytes);
        }
    }
    namespaces
}

#[cfg(test)]
mod tests;
