//! One object in the agenda.

use std::time::Instant;

use wherewhen_shared::contract::Family;
use wherewhen_shared::rules::Observed;

use crate::clock::{Now, WallTime};
use crate::contest::Contest;
use crate::job::{Finding, Job, Task};
use crate::object::{RuleTag, Summary, hash};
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
    InFlight(Option<Cause>),
}

/// Why an object is to be looked at, the more urgent last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Sweep,
    /// A due time has come, or another install may have let go of a field.
    Turn,
    /// Its spec has changed, perhaps past admission.
    Write,
}

/// What is to be done besides waking it.
#[derive(Default)]
pub struct Chores {
    pub look: Option<Cause>,
    /// For one of our rule objects, once it has been counted.
    pub affected: Option<u64>,
    /// Likewise, once its namespace has been looked at.
    pub observed: Option<Box<Observed>>,
    /// Replicas may see things differently, so each tells only what is new to itself.
    pub has_reported: bool,
}

#[derive(Clone, Copy)]
pub struct Failures {
    pub count: usize,
    pub last_try: WallTime,
    /// Whether the last one may have been the policy server's absence.
    pub is_passing: bool,
}

impl Failures {
    /// Whether the policy server may be away, and the next try is more than 5 s off.
    pub fn is_outage(self) -> bool {
        self.is_passing && self.count > 3
    }
}

#[derive(Default)]
pub struct Tracked {
    pub summary: Summary,
    pub state: State,
    pub chores: Chores,
    /// Since the last visit that counted.
    pub failures: Option<Failures>,
    /// Why it could not be brought up to date, once the quick retries are over.
    pub refusal: Option<Box<str>>,
    /// The rule objects that match it. `None` until a look has told.
    pub matches: Option<Vec<RuleTag>>,
    /// Whether the policies have said that no rule is for it, and nothing has changed since.
    pub is_unmatched: bool,
    pub contest: Contest,
    /// The due time that it has a timer for.
    pub alarm: Option<WallTime>,
}

impl Tracked {
    fn pending_count(&self) -> Option<u64> {
        self.chores.affected.filter(|count| self.summary.affected_resources != Some(*count))
    }

    fn stored_report(&self) -> Option<u64> {
        self.summary.rule.as_ref()?.observed
    }

    pub fn pending_report(&self) -> Option<&Observed> {
        let Chores { observed, has_reported, .. } = &self.chores;
        observed.as_deref().filter(|observed| !has_reported && self.stored_report() != Some(hash(observed)))
    }

    pub fn report(&mut self, observed: Observed) {
        self.chores.has_reported = self.stored_report() == Some(hash(&observed));
        self.chores.observed = Some(Box::new(observed));
    }

    /// `None` if it does not belong in the queue now.
    pub fn lane(&self, now: Now) -> Option<Lane> {
        let mut overdue =
            self.summary.attended().filter(|stamp| stamp.due.is_some_and(|due| due <= now.wall));
        // A due time that has not been tried yet does not wait for the retry of something else.
        let has_untried =
            overdue.clone().any(|stamp| stamp.due > self.failures.map(|failures| failures.last_try));
        match self.state {
            State::InFlight(_) => None,
            State::BackingOff { until } if now.steady < until && !has_untried => None,
            _ if overdue.any(|stamp| stamp.install.family == Family::Scaling) => Some(Lane::Scaling),
            _ if self.chores.look > Some(Cause::Sweep) && !self.summary.is_due(now.wall) => {
                Some(Lane::Scaling)
            }
            _ if self.summary.is_due(now.wall)
                || self.pending_count().is_some()
                || self.pending_report().is_some() =>
            {
                Some(Lane::Annotations)
            }
            _ => self.chores.look.map(|_| Lane::Sweep),
        }
    }

    pub fn task(&self, now: Now) -> Task {
        if self.summary.is_due(now.wall) {
            Task::Wake
        } else if self.pending_count().is_none() && self.pending_report().is_some() {
            Task::Report
        } else {
            self.pending_count().map_or(
                Task::Look { may_override: self.contest.allows_repair(now.steady) },
                Task::SetAffectedResources,
            )
        }
    }

    pub fn look_at(&mut self, cause: Cause) {
        self.chores.look = self.chores.look.max(Some(cause));
    }

    /// Takes in a new state of the object.
    pub fn see(&mut self, summary: Summary) {
        let before = std::mem::replace(&mut self.summary, summary);
        (self.summary.matches, self.summary.answers) = (Vec::new(), Vec::new());
        self.summary.warnings = Vec::new();
        if before.inputs != self.summary.inputs || before.stamps.len() != self.summary.stamps.len() {
            (self.matches, self.is_unmatched) = (None, false);
        }
        if before.spec != self.summary.spec {
            self.chores.observed = None;
        }
        if before.rule.as_ref().is_some_and(|rule| rule.observed.is_some()) && self.stored_report().is_none()
        {
            self.chores.has_reported = false;
        }
        if !before.due_times().eq(self.summary.due_times()) {
            (self.failures, self.refusal) = (None, None);
            self.stop_backing_off();
        }
        if !(before.due_times().eq(self.summary.due_times())
            && before.rules_in_force().eq(self.summary.rules_in_force()))
        {
            self.contest = Contest::None;
        }
        if before.managed != self.summary.managed && (before.has_rivals() || self.summary.has_rivals()) {
            self.look_at(Cause::Turn);
        }
    }

    pub fn succeed(&mut self, task: Task, finding: Finding, now: Now) {
        let follows_write = self.state == State::InFlight(Some(Cause::Write)) && task != Task::Wake;
        self.contest = match finding {
            Finding::Patched if follows_write && self.summary.has_baseline() => {
                self.contest.after_repair(now.steady)
            }
            Finding::LeftUndone => self.contest.after_yielding(now.steady),
            _ => self.contest,
        };
        (self.state, self.failures, self.refusal) = (State::Resting, None, None);
    }

    pub fn learn(&mut self, job: &Job, reply: &Summary, finding: Finding) {
        match job.task {
            Task::Look { .. } if reply.inputs == self.summary.inputs => {
                self.matches = Some(reply.matches.clone());
                self.is_unmatched = reply.stamps.is_empty()
                    && match finding {
                        Finding::UpToDate => !job.awaited.is_empty(),
                        Finding::Unattended => job.is_sent_to_none,
                        Finding::Patched | Finding::LeftUndone => false,
                    };
            }
            Task::Report => {
                self.chores.has_reported |= self.chores.observed.as_deref() == job.observed.as_ref()
            }
            _ => {}
        }
    }

    /// Something has changed, so a retry need not wait out its delay.
    pub fn stop_backing_off(&mut self) {
        if matches!(self.state, State::BackingOff { .. }) {
            self.state = State::Resting;
        }
    }
}
