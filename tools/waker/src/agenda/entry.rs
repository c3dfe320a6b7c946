//! One object in the agenda.

use std::time::Instant;

use super::contest::Contest;
use super::queue::{Lane, Ticket};
use super::retry::Failures;
use crate::clock::{Now, WallTime};
use crate::waking::{Finding, Job, Reply, Task};
use crate::watching::{Object, Requests, RuleTag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// Nothing is to be done before its next due time.
    #[default]
    Idle,
    /// A job has failed.
    BackingOff {
        until: Instant,
    },
    Queued(Ticket),
    InFlight(Option<Cause>),
}

/// Why an object needs a dry run, the more urgent last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Sweep,
    /// A due time has come, or something has changed that a policy was waiting for.
    Trigger,
    /// Its spec has changed, perhaps past admission.
    Write,
}

#[derive(Default)]
pub struct Entry {
    pub object: Object,
    pub state: State,
    pub dry_run: Option<Cause>,
    /// Since the last job that counted.
    pub failures: Option<Failures>,
    /// Why it could not be brought up to date, once the quick retries are over.
    pub refusal: Option<Box<str>>,
    /// The rule objects that match it. `None` until a dry run has told.
    pub matches: Option<Vec<RuleTag>>,
    /// Whether the policies have said that no rule is for it, and nothing has changed since.
    pub is_unmatched: bool,
    pub contest: Contest,
    /// As the last dry run told.
    pub requests: Requests,
    /// Whether `requests` may have changed since the last dry run began.
    pub(super) needs_measuring: bool,
    /// Whether the list that is under way has shown it new or changed.
    pub(super) has_changed_unwatched: bool,
    /// The due time that it has a timer for.
    pub(super) timer: Option<WallTime>,
}

impl Entry {
    /// `None` if it does not belong in the queue now.
    pub(super) fn lane(&self, now: Now) -> Option<Lane> {
        let mut due =
            self.object.active_installs().filter(|install| install.due.is_some_and(|due| due <= now.wall));
        // A due time that has not been tried yet does not wait for the retry of something else.
        let has_untried =
            due.clone().any(|install| install.due > self.failures.map(|failures| failures.last_try));
        match (self.state, self.dry_run) {
            (State::InFlight(_), _) => None,
            (State::BackingOff { until }, _) if now.steady < until && !has_untried => None,
            _ if due.any(|install| install.id.spec().is_some_and(|spec| spec.is_urgent)) => {
                Some(Lane::Urgent)
            }
            _ if self.object.is_due(now.wall) => Some(Lane::Due),
            (_, Some(Cause::Trigger | Cause::Write)) => Some(Lane::Urgent),
            (_, Some(Cause::Sweep)) => Some(Lane::Sweep),
            (_, None) => self.needs_measuring.then_some(Lane::Sweep),
        }
    }

    pub(super) fn task(&self, now: Now) -> Task {
        if self.object.is_due(now.wall) {
            Task::Wake
        } else if self.dry_run.is_none() && self.needs_measuring {
            Task::Measure
        } else {
            Task::DryRun { may_override: self.contest.allows_repair(now.steady) }
        }
    }

    pub(super) fn ask_for_dry_run(&mut self, cause: Cause) {
        self.dry_run = self.dry_run.max(Some(cause));
    }

    pub(super) fn start(&mut self, task: Task) {
        // Any patch runs the policies, so it does a sweep's work too. But only a dry run is answered.
        self.state = State::InFlight(self.dry_run.take());
        self.needs_measuring &= task == Task::Wake;
    }

    /// To be called before [`Self::replace`]. The earlier figures stand until there are new ones.
    pub(super) fn follow_requests(&mut self, after: &Object) {
        let before = &self.object;
        if after.installs_changing_requests().next().is_none() {
            self.requests = Requests::default();
            self.needs_measuring = false;
        } else if (before.generation, before.managed, &before.uid)
            != (after.generation, after.managed, &after.uid)
        {
            self.needs_measuring = true;
        }
    }

    /// Takes in a new state of the object, and forgets what was learnt of the old one.
    pub(super) fn replace(&mut self, object: Object) {
        let before = std::mem::replace(&mut self.object, object);
        if before.inputs != self.object.inputs || before.installs.len() != self.object.installs.len() {
            self.matches = None;
            self.is_unmatched = false;
        }
        let has_moved_on = !before.due_times().eq(self.object.due_times());
        if has_moved_on {
            self.failures = None;
            self.refusal = None;
            self.stop_backing_off();
        }
        if has_moved_on || !before.rules_in_force().eq(self.object.rules_in_force()) {
            self.contest = Contest::None;
        }
        let is_shared = before.has_several_instances() || self.object.has_several_instances();
        if is_shared && before.managed != self.object.managed {
            self.ask_for_dry_run(Cause::Trigger);
        }
    }

    pub(super) fn succeed(&mut self, job: &Job, reply: &Reply, finding: Finding, now: Now) {
        let is_dry_run = job.task != Task::Wake;
        let is_repair =
            is_dry_run && self.state == State::InFlight(Some(Cause::Write)) && self.object.has_baseline();
        self.contest = match finding {
            Finding::Patched if is_repair => self.contest.after_repair(now.steady),
            Finding::LeftUndone => self.contest.after_yielding(now.steady),
            _ => self.contest,
        };
        self.state = State::Idle;
        self.failures = None;
        self.refusal = None;
        // Silence during a rollout says nothing, and a restore may have overtaken the reply.
        if !reply.answered.is_empty() && self.object.installs_changing_requests().next().is_some() {
            self.requests = reply.requests;
        }
        if is_dry_run && reply.object.inputs == self.object.inputs {
            self.matches = Some(reply.matches.clone());
            self.is_unmatched = reply.object.installs.is_empty()
                && match finding {
                    Finding::UpToDate => !job.awaited().is_empty(),
                    Finding::Unanswered => job.recipients.is_nobody,
                    Finding::Patched | Finding::LeftUndone | Finding::Postponed => false,
                };
        }
    }

    /// Something has changed, so a retry need not wait out its delay.
    pub(super) fn stop_backing_off(&mut self) {
        if matches!(self.state, State::BackingOff { .. }) {
            self.state = State::Idle;
        }
    }

    pub(super) fn sweep(&mut self) {
        self.ask_for_dry_run(Cause::Sweep);
        self.stop_backing_off();
    }

    pub fn is_queued_or_in_flight(&self) -> bool {
        matches!(self.state, State::Queued(_) | State::InFlight(_))
    }
}
