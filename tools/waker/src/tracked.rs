//! One object in the agenda.

use std::time::Instant;

use wherewhen_shared::contract::Family;

use crate::clock::{Now, WallTime};
use crate::job::Task;
use crate::object::Summary;
use crate::queue::{Lane, Ticket};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// Nothing is to be done before its next due time.
    #[default]
    Resting,
    /// A visit has failed.
    BackingOff {
        until: Instant,
    },
    Queued(Ticket),
    InFlight,
}

/// What is to be done besides waking it.
#[derive(Default)]
pub struct Chores {
    pub sweep: bool,
    /// For one of our rule objects, once it has been counted.
    pub affected: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Failures {
    pub count: usize,
    pub last_try: WallTime,
}

#[derive(Default)]
pub struct Tracked {
    pub summary: Summary,
    pub state: State,
    pub chores: Chores,
    /// Since the last visit that counted.
    pub failures: Option<Failures>,
    /// The due time that it has a timer for.
    pub alarm: Option<WallTime>,
}

impl Tracked {
    fn pending_count(&self) -> Option<u64> {
        self.chores.affected.filter(|count| self.summary.affected_resources != Some(*count))
    }

    /// `None` if it does not belong in the queue now.
    pub fn lane(&self, now: Now) -> Option<Lane> {
        let mut overdue =
            self.summary.stamps.iter().filter(|stamp| stamp.due.is_some_and(|due| due <= now.wall));
        // A due time that has not been tried yet does not wait for the retry of something else.
        let has_untried =
            overdue.clone().any(|stamp| stamp.due > self.failures.map(|failures| failures.last_try));
        match self.state {
            State::InFlight => None,
            State::BackingOff { until } if now.steady < until && !has_untried => None,
            _ if overdue.any(|stamp| stamp.family == Family::Scaling) => Some(Lane::Scaling),
            _ if self.summary.is_due(now.wall) || self.pending_count().is_some() => Some(Lane::Annotations),
            _ => self.chores.sweep.then_some(Lane::Sweep),
        }
    }

    pub fn task(&self, now: Now) -> Task {
        if self.summary.is_due(now.wall) {
            Task::Wake
        } else {
            self.pending_count().map_or(Task::Sweep, Task::SetAffectedResources)
        }
    }

    /// Something has changed, so a retry need not wait out its delay.
    pub fn stop_backing_off(&mut self) {
        if matches!(self.state, State::BackingOff { .. }) {
            self.state = State::Resting;
        }
    }
}
