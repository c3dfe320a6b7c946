//! What to do next, and when. It does no I/O and reads no clock. Times are Unix milliseconds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::job::{Job, Outcome, Task};
use crate::object::{Family, Key, Summary};
use crate::queue::{Lane, Queue, Ticket};

/// After these, one try a minute.
const RETRIES: [i64; 5] = [1_000, 2_000, 4_000, 8_000, 16_000];
const SLOW_RETRY: i64 = 60_000;
/// The policy server's cache lags: by seconds as a rule, and by up to two minutes while its watches
/// recover from an API server's restart.
const SWEEP_AGAIN_AFTER: [i64; 3] = [10_000, 45_000, 150_000];

#[derive(Default)]
struct Tracked {
    summary: Summary,
    needs_sweep: bool,
    /// For one of our rule objects, once it has been counted.
    affected: Option<u64>,
    failures: usize,
    not_before: i64,
    last_try: i64,
    timer: Option<i64>,
    ticket: Option<Ticket>,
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
        let wanted = if has_chores { Some(i64::MIN) } else { self.summary.first_due_after(i64::MIN) };
        // A due time that has not been tried yet does not wait for the retry of something else.
        let untried = self.summary.first_due_after(self.last_try);
        wanted.map(|at| at.max(self.not_before)).into_iter().chain(untried).min().filter(|_| !self.in_flight)
    }

    fn lane(&self, now: i64) -> Lane {
        match self.summary.due {
            [Some(scaling), _] if scaling <= now => Lane::Scaling,
            _ if self.summary.is_due(now) || self.pending_count().is_some() => Lane::Annotations,
            _ => Lane::Sweep,
        }
    }
}

/// `None` is every namespace.
type Reach = Option<Arc<str>>;

#[derive(Default)]
pub struct Agenda {
    objects: BTreeMap<Key, Tracked>,
    timers: BTreeSet<(i64, Key)>,
    queue: Queue,
    /// Each with the number of times that it has been repeated.
    later_sweeps: BTreeMap<Reach, (i64, usize)>,
    paused_until: i64,
}

impl Agenda {
    /// Puts the object where it now belongs: in the queue, on a timer, or nowhere.
    fn update(&mut self, key: &Key, now: i64, change: impl FnOnce(&mut Tracked)) {
        let Some(tracked) = self.objects.get_mut(key) else { return };
        change(tracked);
        if let Some(at) = tracked.timer.take() {
            self.timers.remove(&(at, key.clone()));
        }
        let visit = tracked.next_visit();
        let lane = visit.filter(|visit| *visit <= now).map(|_| tracked.lane(now));
        tracked.ticket = self.queue.place(key, tracked.ticket, lane);
        // One that waits in line still needs a timer, to move up when it falls due.
        tracked.timer = if lane.is_some() { tracked.summary.first_due_after(now) } else { visit };
        self.timers.extend(tracked.timer.map(|at| (at, key.clone())));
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
                // With a patch in flight, an object has no timer and no place in line.
                self.update(key, now, |tracked| tracked.in_flight = true);
                self.objects.remove(key);
            }
        }
        if spec_changed {
            self.sweep_now_and_later(Some(key.namespace.clone()), now);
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

    pub fn sweep_now_and_later(&mut self, reach: Reach, now: i64) {
        self.sweep(&reach, now);
        self.sweep_later(reach, now);
    }

    pub fn sweep_later(&mut self, reach: Reach, now: i64) {
        self.later_sweeps.insert(reach, (now + SWEEP_AGAIN_AFTER[0], 1));
    }

    pub fn cancel_later_sweeps(&mut self) {
        self.later_sweeps.clear();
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
        for (reach, (_, repeats)) in
            self.later_sweeps.extract_if(.., |_, (at, _)| *at <= now).collect::<Vec<_>>()
        {
            self.sweep(&reach, now);
            // Only rule objects come through that cache, so a sweep of everything is repeated just once.
            let delay = SWEEP_AGAIN_AFTER.get(repeats).filter(|_| reach.is_some());
            self.later_sweeps.extend(delay.map(|delay| (reach, (now + delay, repeats + 1))));
        }
        while let Some((_, key)) = self.timers.first().filter(|(at, _)| *at <= now).cloned() {
            self.update(&key, now, |_| {});
        }
        let key = (self.paused_until <= now).then(|| self.queue.next())??;
        let tracked = self.objects.get(&key)?;
        let task = if tracked.summary.is_due(now) {
            Task::Wake
        } else {
            tracked.pending_count().map_or(Task::Sweep, Task::SetAffectedResources)
        };
        let job = Job { key: key.clone(), task, before: tracked.summary.clone(), started: now };
        // Any patch runs the policies, so it does a sweep's work too.
        self.update(&key, now, |tracked| {
            (tracked.in_flight, tracked.needs_sweep, tracked.last_try) = (true, false, now)
        });
        Some(job)
    }

    /// `Err` says why the job does not count, and whether it will be tried again.
    pub fn finish(&mut self, job: &Job, outcome: &Outcome, now: i64) -> Result<(), Failure> {
        // The watch may be ahead of this reply, even with a new object of the same name.
        let is_news =
            self.objects.get(&job.key).is_some_and(|tracked| tracked.summary.version == job.before.version);
        let (cause, is_passing) = match outcome {
            Outcome::Gone if is_news || !self.objects.contains_key(&job.key) => {
                self.observe(&job.key, None, now);
                return Ok(());
            }
            Outcome::Gone => ("it was replaced meanwhile", true),
            Outcome::Replied(reply) => {
                if is_news {
                    self.observe(&job.key, Some(reply.clone()), now);
                }
                match job.task {
                    // Clock skew, an old policy server and a webhook that failed open all answer 200.
                    Task::Wake if reply.is_due(job.started) => ("it is still due after the patch", true),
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
        [queued, self.timers.first().map(|(at, _)| *at), self.later_sweeps.values().map(|(at, _)| *at).min()]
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
