//! What to do next, and when. It does no I/O and reads no clock. Times are Unix milliseconds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::job::{Job, Outcome, Task};
use crate::object::{Family, Key, Summary};
use crate::queue::{Lane, Queue};

/// After these, one try a minute.
const RETRIES: [i64; 5] = [1_000, 2_000, 4_000, 8_000, 16_000];
const SLOW_RETRY: i64 = 60_000;
/// The policy server's cache lags, by up to 5 s for a single object.
const SECOND_SWEEP_AFTER: i64 = 10_000;

#[derive(Default)]
struct Tracked {
    summary: Summary,
    needs_sweep: bool,
    /// For one of our rule objects, once it has been counted.
    affected: Option<u64>,
    failures: usize,
    not_before: i64,
    timer: Option<i64>,
    in_flight: bool,
    /// Not yet seen in the list that is under way.
    unconfirmed: bool,
}

impl Tracked {
    fn pending_count(&self) -> Option<u64> {
        self.affected.filter(|count| self.summary.affected_resources != Some(*count))
    }

    fn next_visit(&self) -> Option<i64> {
        let has_chores = self.needs_sweep || self.pending_count().is_some();
        let wanted = if has_chores { Some(i64::MIN) } else { self.summary.due.map(|(due, _)| due) };
        wanted.filter(|_| !self.in_flight).map(|at| at.max(self.not_before))
    }
}

/// `None` is every namespace.
type Reach = Option<Arc<str>>;

#[derive(Default)]
pub struct Agenda {
    objects: BTreeMap<Key, Tracked>,
    timers: BTreeSet<(i64, Key)>,
    queue: Queue,
    second_sweeps: BTreeMap<Reach, i64>,
    paused_until: i64,
}

impl Agenda {
    /// Puts the object where it now belongs: in the queue, on a timer, or nowhere.
    fn update(&mut self, key: &Key, now: i64, change: impl FnOnce(&mut Tracked)) {
        let Some(tracked) = self.objects.get_mut(key) else { return };
        change(tracked);
        self.queue.remove(key);
        if let Some(at) = tracked.timer.take() {
            self.timers.remove(&(at, key.clone()));
        }
        let Some(visit) = tracked.next_visit() else { return };
        let lane = match tracked.summary.due {
            Some((due, Family::Scaling)) if due <= now => Lane::Scaling,
            _ if tracked.summary.is_due(now) || tracked.pending_count().is_some() => Lane::Annotations,
            _ => Lane::Sweep,
        };
        // One that waits in a long sweep still needs its timer, to move up when it falls due.
        tracked.timer = if visit > now {
            Some(visit)
        } else {
            tracked.summary.due.map(|(due, _)| due).filter(|due| *due > now)
        };
        self.timers.extend(tracked.timer.map(|at| (at, key.clone())));
        if visit <= now {
            self.queue.push(lane, key.clone());
        }
    }

    /// Takes in what a watch has seen. A rule object that is new, changed or gone sweeps its namespace.
    pub fn observe(&mut self, key: &Key, summary: Option<Summary>, now: i64) {
        let spec_before = self.objects.get(key).and_then(|tracked| tracked.summary.spec);
        let spec_changed = spec_before != summary.as_ref().and_then(|summary| summary.spec);
        match summary {
            Some(summary) => {
                self.objects.entry(key.clone()).or_default();
                self.update(key, now, |tracked| {
                    if tracked.summary.due != summary.due {
                        (tracked.failures, tracked.not_before) = (0, 0);
                    }
                    (tracked.summary, tracked.unconfirmed) = (summary, false);
                });
            }
            None => {
                self.update(key, now, |tracked| *tracked = Tracked::default());
                self.objects.remove(key);
            }
        }
        if spec_changed {
            self.sweep_twice(Some(key.namespace.clone()), now);
        }
    }

    fn keys(&self, wanted: impl Fn(&Key, &Tracked) -> bool) -> Vec<Key> {
        self.objects
            .iter()
            .filter(|(key, tracked)| wanted(key, tracked))
            .map(|(key, _)| key.clone())
            .collect()
    }

    pub fn begin_list(&mut self, resource: usize) {
        self.objects
            .iter_mut()
            .filter(|(key, _)| key.resource == resource)
            .for_each(|(_, tracked)| tracked.unconfirmed = true);
    }

    /// The watch was away, so anything may have been missed: the resource is swept.
    pub fn end_list(&mut self, resource: usize, now: i64) {
        for key in self.keys(|key, tracked| key.resource == resource && tracked.unconfirmed) {
            self.observe(&key, None, now);
        }
        for key in self.keys(|key, _| key.resource == resource) {
            self.update(&key, now, |tracked| tracked.needs_sweep = true);
        }
    }

    pub fn sweep(&mut self, reach: &Reach, now: i64) {
        let first = Key { namespace: reach.clone().unwrap_or_default(), resource: 0, name: Arc::default() };
        let within = self
            .objects
            .range(first..)
            .take_while(|(key, _)| reach.as_ref().is_none_or(|namespace| key.namespace == *namespace));
        // Someone changed something, so a retry need not wait out its delay.
        let keys: Vec<_> = within
            .filter(|(_, tracked)| !tracked.needs_sweep || tracked.not_before > now)
            .map(|(key, _)| key.clone())
            .collect();
        keys.iter().for_each(|key| {
            self.update(key, now, |tracked| (tracked.needs_sweep, tracked.not_before) = (true, 0))
        });
    }

    pub fn sweep_twice(&mut self, reach: Reach, now: i64) {
        self.sweep(&reach, now);
        self.sweep_later(reach, now);
    }

    pub fn sweep_later(&mut self, reach: Reach, now: i64) {
        self.second_sweeps.insert(reach, now + SECOND_SWEEP_AFTER);
    }

    /// Works out `affectedResources` for the rule objects whose resource has a family.
    pub fn count(&mut self, family_of: impl Fn(usize) -> Option<Family>, now: i64) {
        let mut counts: BTreeMap<_, u64> = BTreeMap::new();
        for (key, tracked) in &self.objects {
            tracked
                .summary
                .rules_in_force()
                .for_each(|(family, name)| *counts.entry((&*key.namespace, family, name)).or_default() += 1);
        }
        let changed = self.objects.iter().filter_map(|(key, tracked)| {
            let count =
                counts.get(&(&*key.namespace, family_of(key.resource)?, &*key.name)).copied().unwrap_or(0);
            (tracked.affected != Some(count)).then(|| (key.clone(), count))
        });
        for (key, count) in changed.collect::<Vec<_>>() {
            self.update(&key, now, |tracked| tracked.affected = Some(count));
        }
    }

    pub fn next_job(&mut self, now: i64) -> Option<Job> {
        for (reach, _) in self.second_sweeps.extract_if(.., |_, at| *at <= now).collect::<Vec<_>>() {
            self.sweep(&reach, now);
        }
        while let Some((_, key)) = self.timers.first().filter(|(at, _)| *at <= now).cloned() {
            self.update(&key, now, |_| {});
        }
        let key = (self.paused_until <= now).then(|| self.queue.pop())??;
        let tracked = self.objects.get(&key)?;
        let task = if tracked.summary.is_due(now) {
            Task::Wake
        } else {
            tracked.pending_count().map_or(Task::Sweep, Task::SetAffectedResources)
        };
        let job = Job { key: key.clone(), task, before: tracked.summary.clone() };
        // Any patch runs the policies, so it does a sweep's work too.
        self.update(&key, now, |tracked| (tracked.in_flight, tracked.needs_sweep) = (true, false));
        Some(job)
    }

    /// `Err` says why the job does not count, and whether it will be tried again.
    pub fn finish(&mut self, job: &Job, outcome: &Outcome, now: i64) -> Result<(), Failure> {
        let (cause, is_passing) = match outcome {
            Outcome::Gone => {
                self.observe(&job.key, None, now);
                return Ok(());
            }
            Outcome::Replied(reply) => {
                // The watch may be ahead of this reply already.
                if self
                    .objects
                    .get(&job.key)
                    .is_some_and(|tracked| tracked.summary.version == job.before.version)
                {
                    self.observe(&job.key, Some(reply.clone()), now);
                }
                match job.task {
                    // Clock skew, an old policy server and a webhook that failed open all answer 200.
                    Task::Wake if reply.is_due(now) && reply.due == job.before.due => {
                        ("the policy left the due time as it was", true)
                    }
                    Task::SetAffectedResources(count) if reply.affected_resources != Some(count) => {
                        ("status.affectedResources was not stored", true)
                    }
                    _ => {
                        self.update(&job.key, now, |tracked| {
                            (tracked.in_flight, tracked.failures) = (false, 0)
                        });
                        return Ok(());
                    }
                }
            }
            Outcome::Throttled(pause) => {
                self.paused_until = now + pause;
                ("the API server asked for a pause", true)
            }
            Outcome::Failed { cause, is_passing } => (cause.as_str(), *is_passing),
        };
        let mut has_slowed = !is_passing;
        self.update(&job.key, now, |tracked| {
            let delay = RETRIES.get(tracked.failures).filter(|_| is_passing);
            has_slowed = delay.is_none();
            // A sweep that is refused waits for the next sweep. A due time stays due, and is tried slowly.
            tracked.needs_sweep |= is_passing;
            (tracked.in_flight, tracked.failures, tracked.not_before) =
                (false, tracked.failures + 1, now + delay.unwrap_or(&SLOW_RETRY));
        });
        Err(Failure { cause: cause.to_owned(), has_slowed })
    }

    /// When [`Self::next_job`] may next have something.
    pub fn next_moment(&self) -> Option<i64> {
        let queued = (!self.queue.is_empty()).then_some(self.paused_until);
        [queued, self.timers.first().map(|(at, _)| *at), self.second_sweeps.values().copied().min()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Whether every object has been dealt with, or has used up its quick retries.
    pub fn is_settled(&self) -> bool {
        let is_retrying = |tracked: &Tracked| tracked.needs_sweep && tracked.failures <= RETRIES.len();
        self.queue.is_empty()
            && !self.objects.values().any(|tracked| tracked.in_flight || is_retrying(tracked))
    }

    pub fn summaries(&self) -> impl Iterator<Item = (&Key, &Summary)> {
        self.objects.iter().map(|(key, tracked)| (key, &tracked.summary))
    }
}

#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    /// Whether the quick retries are over.
    pub has_slowed: bool,
}

#[cfg(test)]
mod tests;
