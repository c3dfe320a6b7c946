//! Who goes next: namespaces take turns, and the more urgent goes first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::watching::Key;

/// Sweeps get one turn in this many while wakes are waiting.
const SWEEP_SHARE: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Urgent,
    Due,
    Sweep,
}

/// A place in line. Within a lane it is first come, first served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    lane: Lane,
    number: u64,
}

/// Each namespace is served once in a round, so one with forged due times gets only its own share.
#[derive(Default)]
struct Rounds {
    waiting: BTreeMap<Arc<str>, BTreeMap<Ticket, Key>>,
    served: BTreeSet<Arc<str>>,
}

impl Rounds {
    fn next(&mut self) -> Option<Key> {
        if self.waiting.keys().all(|namespace| self.served.contains(namespace)) {
            self.served.clear();
        }
        let unserved = self.waiting.iter().filter(|(namespace, _)| !self.served.contains(*namespace));
        let (_, key) = unserved.filter_map(|(_, line)| line.first_key_value()).min()?;
        self.served.insert(key.namespace.clone());
        Some(key.clone())
    }
}

#[derive(Default)]
pub struct Queue {
    wakes: Rounds,
    sweeps: Rounds,
    issued: u64,
    turns: u64,
}

impl Queue {
    fn rounds(&mut self, lane: Lane) -> &mut Rounds {
        if lane == Lane::Sweep { &mut self.sweeps } else { &mut self.wakes }
    }

    /// Moves the object to this lane, or out of line. It keeps its place if it is in that lane already.
    pub fn place(&mut self, key: &Key, ticket: Option<Ticket>, lane: Option<Lane>) -> Option<Ticket> {
        if ticket.map(|ticket| ticket.lane) == lane {
            return ticket;
        }
        if let Some(ticket) = ticket {
            let waiting = &mut self.rounds(ticket.lane).waiting;
            if waiting
                .get_mut(&key.namespace)
                .is_some_and(|line| line.remove(&ticket).is_some() && line.is_empty())
            {
                waiting.remove(&key.namespace);
            }
        }
        self.issued += 1;
        let ticket = Ticket { lane: lane?, number: self.issued };
        self.rounds(ticket.lane)
            .waiting
            .entry(key.namespace.clone())
            .or_default()
            .insert(ticket, key.clone());
        Some(ticket)
    }

    pub fn has_only_sweeps(&self) -> bool {
        self.wakes.waiting.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.has_only_sweeps() && self.sweeps.waiting.is_empty()
    }

    /// Whose turn it is. The caller then takes it out of line.
    pub fn next(&mut self) -> Option<Key> {
        let [first, second] = match self.turns % SWEEP_SHARE == SWEEP_SHARE - 1 {
            true => [&mut self.sweeps, &mut self.wakes],
            false => [&mut self.wakes, &mut self.sweeps],
        };
        let key = first.next().or_else(|| second.next())?;
        self.turns += 1;
        Some(key)
    }
}
