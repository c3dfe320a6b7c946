//! Whether a job counts, and when one that does not is tried again.

use std::time::Duration;

use wherewhen_shared::text::message::one_line;

use super::{Agenda, RETRY_SECONDS};
use crate::clock::Now;
use crate::job::{Job, Outcome, Task};
use crate::object::Key;
use crate::tracked::{Cause, Failures, State, Tracked};

const SLOW_RETRY: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    /// Whether the quick retries are over.
    pub has_slowed: bool,
    /// Whether they are over only now.
    pub is_news: bool,
}

impl Agenda {
    /// `Err` says why the job does not count, and whether it will be tried again.
    pub fn finish(&mut self, job: &Job, outcome: &Outcome, now: Now) -> Result<(), Failure> {
        // The watch may be ahead of this reply, even with a new object of the same name.
        let is_news =
            self.objects.get(&job.key).is_some_and(|tracked| tracked.summary.version == job.before.version);
        let still_due;
        let (cause, is_passing) = match outcome {
            Outcome::Gone if is_news || !self.objects.contains_key(&job.key) => {
                self.observe(&job.key, None, now);
                return Ok(());
            }
            Outcome::Gone => ("it was replaced meanwhile", true),
            Outcome::Replied(reply, finding) => {
                if is_news {
                    self.store(&job.key, Some(reply.clone()), now);
                }
                match job.task {
                    // Clock skew, an old policy server and a webhook that failed open all answer 200.
                    Task::Wake if reply.is_due(job.started) => {
                        let said = reply.warnings.iter().map(|warning| format!("; {warning}"));
                        still_due = format!("it is still due after the patch{}", said.collect::<String>());
                        (still_due.as_str(), true)
                    }
                    Task::SetAffectedResources(count) if reply.affected_resources != Some(count) => {
                        ("status.affectedResources was not stored", true)
                    }
                    _ => {
                        let failures = self.objects.get(&job.key).and_then(|tracked| tracked.failures);
                        if failures.is_some_and(Failures::is_outage) {
                            self.end_outage(now);
                        }
                        self.update(&job.key, now, |tracked| {
                            tracked.succeed(job.task, *finding, now);
                            tracked.learn(job, reply, *finding);
                        });
                        return Ok(());
                    }
                }
            }
            Outcome::Throttled(pause) => {
                self.paused_until = Some(now.steady + *pause);
                ("the API server asked for a pause", true)
            }
            Outcome::Forbidden(cause) => (cause.as_str(), self.failures_of(&job.key) < RETRY_SECONDS.len()),
            Outcome::Failed { cause, is_passing } => (cause.as_str(), *is_passing),
        };
        let has_slowed = self.back_off(job, is_passing, now);
        // The first is kept, since a cause may differ in a port or a time, and a status must not churn.
        let is_news =
            has_slowed && self.objects.get(&job.key).is_some_and(|tracked| tracked.refusal.is_none());
        if is_news {
            self.update(&job.key, now, |tracked| tracked.refusal = Some(one_line(cause, 300).into()));
        }
        Err(Failure { cause: cause.to_owned(), has_slowed, is_news })
    }

    fn failures_of(&self, key: &Key) -> usize {
        self.objects.get(key).and_then(|tracked| tracked.failures).map_or(0, |failures| failures.count)
    }

    /// Whether the quick retries are over.
    fn back_off(&mut self, job: &Job, is_passing: bool, now: Now) -> bool {
        let earlier = self.failures_of(&job.key);
        let quick =
            if is_passing { RETRY_SECONDS.get(earlier).copied().map(Duration::from_secs) } else { None };
        self.update(&job.key, now, |tracked| {
            // A sweep that is refused waits for the next sweep. A due time stays due, and is tried slowly.
            if is_passing {
                tracked.look_at(Cause::Sweep);
            }
            tracked.failures = Some(Failures { count: earlier + 1, last_try: job.started, is_passing });
            tracked.state = State::BackingOff { until: now.steady + quick.unwrap_or(SLOW_RETRY) };
        });
        quick.is_none()
    }

    fn in_outage(&self) -> impl Iterator<Item = (&Key, Failures)> {
        let waiting =
            self.retries.iter().filter_map(|(_, key)| Some((key, self.objects.get(key)?.failures?)));
        waiting.filter(|(_, failures)| failures.is_outage())
    }

    /// Tries one object ahead of its time, to learn whether an outage is over.
    pub fn sound_out(&mut self, now: Now) {
        let longest = self.in_outage().min_by_key(|(_, failures)| failures.last_try);
        if let Some(key) = longest.map(|(key, _)| key.clone()) {
            self.update(&key, now, Tracked::stop_backing_off);
        }
    }

    fn end_outage(&mut self, now: Now) {
        for key in self.in_outage().map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.update(&key, now, Tracked::stop_backing_off);
        }
    }
}
