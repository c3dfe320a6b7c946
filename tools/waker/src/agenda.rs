//! What to do next, and when. It does no I/O and reads no clock.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wherewhen_shared::contract::Family;
use wherewhen_shared::text::message::one_line;

use crate::clock::{Now, WallTime};
use crate::contest::Contest;
use crate::job::{Job, Outcome, Task};
use crate::object::{Key, Summary};
use crate::observing::{Assessment, Scene};
use crate::queue::Queue;
use crate::tracked::{Cause, Failures, State, Tracked};

/// After these, one try a minute.
const RETRY_SECONDS: [u64; 5] = [1, 2, 4, 8, 16];
const SLOW_RETRY: Duration = Duration::from_secs(60);
/// The policy server's cache lags: by seconds as a rule, and by up to two minutes while its watches
/// recover from an API server's restart.
const SWEEP_AGAIN_SECONDS: [u64; 3] = [10, 45, 150];

/// After this many failures, the next try is still within 5 s.
const QUICK_ENOUGH: usize = 3;
/// How many of the objects that match no rule a periodic sweep looks at.
const SAMPLE: usize = 100;

/// `None` is every namespace.
type Reach = Option<Arc<str>>;

struct LaterSweep {
    at: Instant,
    repeats: usize,
}

#[derive(Default)]
pub struct Agenda {
    objects: BTreeMap<Key, Tracked>,
    alarms: BTreeSet<(WallTime, Key)>,
    retries: BTreeSet<(Instant, Key)>,
    queue: Queue,
    /// Not yet seen in the list that is under way.
    unconfirmed: BTreeSet<Key>,
    later_sweeps: BTreeMap<Reach, LaterSweep>,
    paused_until: Option<Instant>,
    sample_start: usize,
}

#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    /// Whether the quick retries are over.
    pub has_slowed: bool,
    /// Whether they are over only now.
    pub is_news: bool,
}

impl Agenda {
    /// Changes the object, and puts it where it then belongs: in the queue, on a timer, or nowhere.
    fn update(&mut self, key: &Key, now: Now, change: impl FnOnce(&mut Tracked)) {
        let Some(tracked) = self.objects.get_mut(key) else { return };
        let mut ticket = None;
        match tracked.state {
            State::BackingOff { until } => drop(self.retries.remove(&(until, key.clone()))),
            State::Queued(held) => ticket = Some(held),
            State::Resting | State::InFlight(_) => {}
        }
        if let Some(alarm) = tracked.alarm.take() {
            self.alarms.remove(&(alarm, key.clone()));
        }

        change(tracked);
        tracked.state = match (self.queue.place(key, ticket, tracked.lane(now)), tracked.state) {
            (Some(ticket), _) => State::Queued(ticket),
            (None, State::InFlight(_)) => return,
            (None, State::BackingOff { until }) if now.steady < until => {
                self.retries.insert((until, key.clone()));
                tracked.state
            }
            (None, _) => State::Resting,
        };
        // One that waits in line still needs a timer, to move up when it falls due.
        tracked.alarm = tracked.summary.due_times().filter(|due| *due > now.wall).min();
        self.alarms.extend(tracked.alarm.map(|alarm| (alarm, key.clone())));
    }

    /// Takes in what a watch has seen. A rule object that is new, changed or gone sweeps its namespace.
    pub fn observe(&mut self, key: &Key, summary: Option<Summary>, now: Now) {
        // `kubectl scale` and autoscalers write past admission.
        let is_rewritten = self.objects.get(key).zip(summary.as_ref()).is_some_and(|(tracked, summary)| {
            let is_in_force = summary.attended().any(|stamp| stamp.has_baseline || !stamp.rules.is_empty());
            is_in_force && tracked.summary.generation != summary.generation
        });
        self.store(key, summary, now);
        if is_rewritten {
            self.update(key, now, |tracked| tracked.look_at(Cause::Write));
        }
    }

    /// [`Self::observe`], for a write that the policies may have missed: with no stamp to show, nothing says that they saw it.
    pub fn observe_write(&mut self, key: &Key, summary: Summary, now: Now) {
        let is_in_doubt = match self.objects.get(key) {
            Some(Tracked { summary: before, .. }) => {
                before.inputs != summary.inputs || before.stamps.len() > summary.stamps.len()
            }
            None => summary.stamps.is_empty(),
        };
        self.observe(key, Some(summary), now);
        if is_in_doubt {
            self.update(key, now, |tracked| tracked.look_at(Cause::Sweep));
        }
    }

    fn waiting_for_an_answer(&self) -> impl Iterator<Item = (&Key, Failures)> {
        let waiting =
            self.retries.iter().filter_map(|(_, key)| Some((key, self.objects.get(key)?.failures?)));
        waiting.filter(|(_, failures)| failures.is_passing)
    }

    /// Tries one object ahead of its time, to learn whether an outage is over.
    pub fn sound_out(&mut self, now: Now) {
        let longest = self.waiting_for_an_answer().min_by_key(|(_, failures)| failures.last_try);
        if let Some(key) =
            longest.filter(|(_, failures)| failures.count > QUICK_ENOUGH).map(|(key, _)| key.clone())
        {
            self.update(&key, now, Tracked::stop_backing_off);
        }
    }

    fn end_outage(&mut self, now: Now) {
        let slow = self.waiting_for_an_answer().filter(|(_, failures)| failures.count > QUICK_ENOUGH);
        for key in slow.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.update(&key, now, Tracked::stop_backing_off);
        }
    }

    /// The periodic sweep. Of the objects that are known to match no rule, it takes only a few, in turn.
    pub fn sweep_what_may_have_changed(&mut self, may_pass_over: impl Fn(&Key) -> bool, now: Now) {
        let (unmatched, others): (Vec<_>, Vec<_>) =
            self.objects.iter().partition(|(key, tracked)| tracked.is_unmatched && may_pass_over(key));
        let start = self.sample_start.checked_rem(unmatched.len()).unwrap_or(0);
        let sample = unmatched.iter().cycle().skip(start).take(SAMPLE.min(unmatched.len()));
        let keys: Vec<_> = others.iter().chain(sample).map(|(key, _)| (*key).clone()).collect();
        self.sample_start = start + SAMPLE;
        keys.iter().for_each(|key| self.sweep_one(key, now));
    }

    fn sweep_one(&mut self, key: &Key, now: Now) {
        self.update(key, now, |tracked| {
            tracked.look_at(Cause::Sweep);
            tracked.stop_backing_off();
        });
    }

    fn store(&mut self, key: &Key, summary: Option<Summary>, now: Now) {
        self.unconfirmed.remove(key);
        let spec_before = self.objects.get(key).and_then(|tracked| tracked.summary.spec);
        let spec_changed = spec_before != summary.as_ref().and_then(|summary| summary.spec);
        match summary {
            Some(summary) => {
                self.objects.entry(key.clone()).or_default();
                self.update(key, now, |tracked| tracked.see(summary));
            }
            None => {
                // With nothing to do, it leaves the queue and the timers.
                self.update(key, now, |tracked| *tracked = Tracked::default());
                self.objects.remove(key);
            }
        }
        if spec_changed {
            self.sweep_now_and_later(Some(key.namespace.clone()), now);
        }
    }

    fn keys_of(&self, resource: usize) -> Vec<Key> {
        self.objects.keys().filter(|key| key.resource == resource).cloned().collect()
    }

    pub fn begin_list(&mut self, resource: usize) {
        self.unconfirmed.extend(self.keys_of(resource));
    }

    /// The watch was away, so anything may have been missed: the resource is swept.
    pub fn end_list(&mut self, resource: usize, now: Now) {
        for key in self.keys_of(resource) {
            if self.unconfirmed.contains(&key) {
                self.observe(&key, None, now);
            } else {
                self.update(&key, now, |tracked| tracked.look_at(Cause::Sweep));
            }
        }
    }

    fn keys_in(&self, reach: &Reach, is_wanted: impl Fn(&Tracked) -> bool) -> Vec<Key> {
        let first = Key { namespace: reach.clone().unwrap_or_default(), resource: 0, name: Arc::default() };
        let within = self
            .objects
            .range(first..)
            .take_while(|(key, _)| reach.as_ref().is_none_or(|namespace| key.namespace == *namespace));
        within.filter(|(_, tracked)| is_wanted(tracked)).map(|(key, _)| key.clone()).collect()
    }

    pub fn sweep(&mut self, reach: &Reach, now: Now) {
        let is_waiting = |tracked: &Tracked| {
            tracked.chores.look.is_none() || matches!(tracked.state, State::BackingOff { .. })
        };
        for key in self.keys_in(reach, is_waiting) {
            self.sweep_one(&key, now);
        }
    }

    /// Judges every stamp again, as after news of the policies.
    pub fn appraise(&mut self, appraise: impl Fn(&Key, &mut Summary), now: Now) {
        for key in self.keys_in(&None, |tracked| !tracked.summary.stamps.is_empty()) {
            self.update(&key, now, |tracked| appraise(&key, &mut tracked.summary));
        }
    }

    /// For when the rules have changed, which may have ended a contest too.
    pub fn sweep_now_and_later(&mut self, reach: Reach, now: Now) {
        for key in self.keys_in(&reach, |tracked| !matches!(tracked.contest, Contest::None)) {
            self.update(&key, now, |tracked| tracked.contest = Contest::None);
        }
        self.sweep(&reach, now);
        self.sweep_later(reach, 0, now);
    }

    /// Only rule objects come through the policy server's cache, so a sweep of everything is repeated just once.
    pub fn sweep_later(&mut self, reach: Reach, repeats: usize, now: Now) {
        if let Some(seconds) = SWEEP_AGAIN_SECONDS.get(repeats)
            && (repeats == 0 || reach.is_some())
        {
            let at = now.steady + Duration::from_secs(*seconds);
            self.later_sweeps.insert(reach, LaterSweep { at, repeats: repeats + 1 });
        }
    }

    pub fn cancel_later_sweeps(&mut self) {
        self.later_sweeps.clear();
    }

    /// Works out `affectedResources` for the rule objects whose resource has a family.
    pub fn count(&mut self, family_of: impl Fn(usize) -> Option<Family>, now: Now) {
        let mut counts: BTreeMap<_, u64> = BTreeMap::new();
        for (key, tracked) in &self.objects {
            for (family, name) in tracked.summary.rules_in_force() {
                *counts.entry((&*key.namespace, family, name)).or_default() += 1;
            }
        }
        let changed = self.objects.iter().filter_map(|(key, tracked)| {
            let count =
                counts.get(&(&*key.namespace, family_of(key.resource)?, &*key.name)).copied().unwrap_or(0);
            (tracked.chores.affected != Some(count)).then(|| (key.clone(), count))
        });
        for (key, count) in changed.collect::<Vec<_>>() {
            self.update(&key, now, |tracked| tracked.chores.affected = Some(count));
        }
    }

    /// Works out `status.observed` for the rule objects, and looks at objects of which too little is known for that.
    pub fn assess(&mut self, scene: &Scene<'_>, now: Now) {
        let all: Vec<_> = self.objects.iter().collect();
        let mut assessment = Assessment::default();
        for namespace in all.chunk_by(|(a, _), (b, _)| a.namespace == b.namespace) {
            // Until the first repeat, the policy server's cache may not have the rule.
            let is_early =
                |reach: Reach| self.later_sweeps.get(&reach).is_some_and(|later| later.repeats == 1);
            let name = namespace.first().map(|(key, _)| Arc::clone(&key.namespace));
            assessment.add(namespace, is_early(name) || is_early(None), scene, now);
        }
        for key in assessment.to_look_at {
            self.update(&key, now, |tracked| tracked.look_at(Cause::Sweep));
        }
        for (key, observed) in assessment.reports {
            self.update(&key, now, |tracked| tracked.report(observed));
        }
    }

    fn run_timers(&mut self, now: Now) {
        let ripe: Vec<_> = self.later_sweeps.extract_if(.., |_, later| later.at <= now.steady).collect();
        for (reach, later) in ripe {
            self.sweep(&reach, now);
            self.sweep_later(reach, later.repeats, now);
        }
        while let Some((_, key)) = self.alarms.first().filter(|(at, _)| *at <= now.wall).cloned() {
            self.update(&key, now, |tracked| tracked.look_at(Cause::Turn));
        }
        while let Some((_, key)) = self.retries.first().filter(|(at, _)| *at <= now.steady).cloned() {
            self.update(&key, now, Tracked::stop_backing_off);
        }
    }

    pub fn next_job(&mut self, now: Now) -> Option<Job> {
        self.run_timers(now);
        if self.paused_until.is_some_and(|until| now.steady < until) {
            return None;
        }
        let key = self.queue.next()?;
        let tracked = self.objects.get(&key)?;
        let job = Job {
            key: key.clone(),
            task: tracked.task(now),
            before: tracked.summary.clone(),
            started: now.wall,
            awaited: BTreeSet::new(),
            observed: tracked.pending_report().cloned(),
        };
        // Any patch runs the policies, so it does a sweep's work too.
        self.update(&key, now, |tracked| tracked.state = State::InFlight(tracked.chores.look.take()));
        Some(job)
    }

    /// `Err` says why the job does not count, and whether it will be tried again.
    pub fn finish(&mut self, job: &Job, outcome: &Outcome, now: Now) -> Result<(), Failure> {
        // The watch may be ahead of this reply, even with a new object of the same name.
        let is_news =
            self.objects.get(&job.key).is_some_and(|tracked| tracked.summary.version == job.before.version);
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
                    Task::Wake if reply.is_due(job.started) => ("it is still due after the patch", true),
                    Task::SetAffectedResources(count) if reply.affected_resources != Some(count) => {
                        ("status.affectedResources was not stored", true)
                    }
                    _ => {
                        let failures = self.objects.get(&job.key).and_then(|tracked| tracked.failures);
                        if failures
                            .is_some_and(|failures| failures.is_passing && failures.count > QUICK_ENOUGH)
                        {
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
            Outcome::Failed { cause, is_passing } => (cause.as_str(), *is_passing),
        };
        let (has_slowed, mut is_news) = (self.back_off(job, is_passing, now), false);
        // The first is kept, since a cause may differ in a port or a time, and a status must not churn.
        if let Some(tracked) =
            self.objects.get_mut(&job.key).filter(|tracked| has_slowed && tracked.refusal.is_none())
        {
            (tracked.refusal, is_news) = (Some(one_line(cause, 300).into()), true);
        }
        Err(Failure { cause: cause.to_owned(), has_slowed, is_news })
    }

    /// Whether the quick retries are over.
    fn back_off(&mut self, job: &Job, is_passing: bool, now: Now) -> bool {
        let earlier = self
            .objects
            .get(&job.key)
            .and_then(|tracked| tracked.failures)
            .map_or(0, |failures| failures.count);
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

    /// When [`Self::next_job`] may next have something.
    pub fn next_moment(&self, now: Now) -> Option<Instant> {
        let moments = [
            (!self.queue.is_empty()).then(|| self.paused_until.unwrap_or(now.steady)),
            self.alarms.first().map(|(at, _)| now.instant_of(*at)),
            self.retries.first().map(|(at, _)| *at),
            self.later_sweeps.values().map(|later| later.at).min(),
        ];
        moments.into_iter().flatten().min()
    }

    /// Whether every object has been dealt with, or has used up its quick retries.
    pub fn is_settled(&self) -> bool {
        let is_busy = |tracked: &Tracked| match tracked.state {
            State::Resting => false,
            State::BackingOff { .. } => {
                tracked.chores.look.is_some()
                    && tracked.failures.is_none_or(|failures| failures.count <= RETRY_SECONDS.len())
            }
            State::Queued(_) | State::InFlight(_) => true,
        };
        !self.objects.values().any(is_busy)
    }

    pub fn has_work(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn has_yielded(&self, key: &Key, now: Now) -> bool {
        self.objects.get(key).is_some_and(|tracked| tracked.contest.has_yielded(now.steady))
    }

    pub fn count_yielded(&self, now: Now) -> usize {
        self.objects.values().filter(|tracked| tracked.contest.has_yielded(now.steady)).count()
    }

    pub fn summaries(&self) -> impl Iterator<Item = (&Key, &Summary)> {
        self.objects.iter().map(|(key, tracked)| (key, &tracked.summary))
    }
}

#[cfg(test)]
mod tests;
