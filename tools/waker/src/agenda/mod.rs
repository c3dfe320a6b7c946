//! Which object is next, and when. It does no I/O and reads no clock.
//!
//! For example, a watch shows a Deployment that is due at 20:00. It is `Idle`, with a timer. At 20:00 the timer
//! puts it in the queue, and when its namespace has its turn it is `InFlight`, with an empty patch. If the reply
//! has a later due time, it is `Idle` again, with a new timer. If the policy server was away, the reply still has
//! 20:00, so it is `BackingOff` for a second, and then `Queued` again.

mod contest;
mod dependents;
mod entry;
mod memory;
mod queue;
mod retry;
mod sweeps;

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::sync::Arc;
use std::time::Instant;

use wherewhen_shared::text::message::one_line;

use crate::clock::{Now, WallTime};
use crate::waking::{Failure, Finding, Job, Outcome, Reply, Task};
use crate::watching::{Key, Object, Recipients};
use contest::Contest;
use dependents::Dependents;
use entry::Cause;
pub use entry::{Entry, State};
use memory::Memory;
use queue::Queue;
use retry::Failures;
pub use retry::{QUICK_RETRIES, delay_after};
use sweeps::{RepeatedSweeps, Scope};

/// How many of the objects that match no rule a periodic sweep takes.
const SAMPLE: usize = 100;
/// How many objects of a further list may wait for their dry run.
const MOST_RELISTED: usize = 8;

#[derive(Default)]
pub struct Agenda {
    /// Boxed, since a map's nodes are half empty.
    entries: BTreeMap<Key, Box<Entry>>,
    timers: BTreeSet<(WallTime, Key)>,
    retries: BTreeSet<(Instant, Key)>,
    queue: Queue,
    /// Not yet seen in the list that is under way.
    unconfirmed: BTreeSet<Key>,
    /// The resources whose list is under way.
    listing: BTreeSet<usize>,
    pub repeated_sweeps: RepeatedSweeps,
    dependents: Dependents,
    pub memory: Memory,
    /// Whether it keeps each entry's `requests` up to date.
    measures: bool,
    paused_until: Option<Instant>,
    sample_start: usize,
    has_changed: bool,
}

/// A job that does not count, and will be tried again.
#[derive(Debug)]
pub struct Retry {
    pub cause: String,
    /// Whether the quick retries are over.
    pub is_slow: bool,
    /// Whether they are over only now.
    pub has_just_slowed: bool,
}

impl Agenda {
    pub fn within(bytes: usize) -> Self {
        Self { memory: Memory { limit: Some(bytes), ..Memory::default() }, ..Self::default() }
    }

    pub fn measuring(self, measures: bool) -> Self {
        Self { measures, ..self }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Key, &Entry)> + Clone {
        self.entries.iter().map(|(key, entry)| (key, &**entry))
    }

    fn object(&self, key: &Key) -> Option<&Object> {
        self.entries.get(key).map(|entry| &entry.object)
    }

    fn keys_in(&self, scope: &Scope, is_wanted: impl Fn(&Key, &Entry) -> bool) -> Vec<Key> {
        let first = Key { namespace: scope.clone().unwrap_or_default(), resource: 0, name: Arc::default() };
        let within = self.entries.range(first..);
        let within =
            within.take_while(|(key, _)| scope.as_ref().is_none_or(|namespace| key.namespace == *namespace));
        within.filter(|(key, entry)| is_wanted(key, entry)).map(|(key, _)| key.clone()).collect()
    }

    /// The only way to change an entry. It then goes where it belongs: in the queue, on a timer, or nowhere.
    fn update(&mut self, key: &Key, now: Now, change: impl FnOnce(&mut Entry)) {
        let Some(entry) = self.entries.get_mut(key) else { return };
        self.has_changed = true;
        let mut ticket = None;
        match entry.state {
            State::BackingOff { until } => _ = self.retries.remove(&(until, key.clone())),
            State::Queued(place) => ticket = Some(place),
            State::Idle | State::InFlight(_) => {}
        }
        if let Some(due) = entry.timer.take() {
            self.timers.remove(&(due, key.clone()));
        }

        self.memory.taken -= memory::bytes(key, entry);
        change(entry);
        self.memory.taken += memory::bytes(key, entry);
        entry.state = match (self.queue.place(key, ticket, entry.lane(now)), entry.state) {
            (Some(ticket), _) => State::Queued(ticket),
            (None, State::InFlight(_)) => return,
            (None, State::BackingOff { until }) if now.steady < until => {
                self.retries.insert((until, key.clone()));
                entry.state
            }
            (None, _) => State::Idle,
        };
        // One that waits in line still needs a timer, to move up when it falls due.
        entry.timer = entry.object.due_times().filter(|due| *due > now.wall).min();
        self.timers.extend(entry.timer.map(|due| (due, key.clone())));
    }

    fn update_all(&mut self, keys: impl IntoIterator<Item = Key>, now: Now, change: impl Fn(&mut Entry)) {
        keys.into_iter().for_each(|key| self.update(&key, now, &change));
    }

    pub fn ask_for_dry_runs(&mut self, keys: impl IntoIterator<Item = Key>, now: Now) {
        self.update_all(keys, now, |entry| entry.ask_for_dry_run(Cause::Sweep));
    }
}

/// What the watches show.
impl Agenda {
    /// `None` is an object that is gone.
    pub fn observe(&mut self, key: &Key, object: Option<Object>, now: Now) {
        let cause = self.object(key).zip(object.as_ref()).and_then(|(before, after)| {
            let is_in_force =
                after.active_installs().any(|install| install.has_baseline || !install.rules.is_empty());
            if is_in_force && before.generation != after.generation {
                // `kubectl scale` and autoscalers write past admission.
                Some(Cause::Write)
            } else {
                // So does anyone, while the policy server is away.
                (is_in_force && before.writes != after.writes).then_some(Cause::Sweep)
            }
        });
        self.store(key, object, now);
        if let Some(cause) = cause {
            self.update(key, now, |entry| entry.ask_for_dry_run(cause));
        }
    }

    /// [`Self::observe`], for an object that a policy is sent. With no annotation, nothing says that it saw the write.
    pub fn observe_write(&mut self, key: &Key, object: Object, now: Now) {
        let may_be_unseen = match self.object(key) {
            Some(before) => before.inputs != object.inputs || before.installs.len() > object.installs.len(),
            None => object.installs.is_empty(),
        };
        self.observe(key, Some(object), now);
        self.ask_for_dry_runs(may_be_unseen.then(|| key.clone()), now);
    }

    /// For the reply to a status patch, which may be ahead of the watch.
    pub fn observe_status(&mut self, key: &Key, written: &Object) {
        let known = self.entries.get_mut(key).and_then(|entry| entry.object.rule.as_mut());
        if let Some((known, written)) = known.zip(written.rule.as_ref()) {
            known.observed = written.observed;
            known.affected_resources = written.affected_resources;
        }
    }

    /// A rule object that is new, changed or gone sweeps its namespace.
    fn store(&mut self, key: &Key, object: Option<Object>, now: Now) {
        self.unconfirmed.remove(key);
        let before = self.entries.get(key).map(|entry| &entry.object);
        let is_new = before.is_none();
        let has_rule_changed =
            before.and_then(Object::rule_spec) != object.as_ref().and_then(Object::rule_spec);
        let dependents = self.dependents.observe(key, before, object.as_ref(), now.steady);
        self.update_all(dependents, now, |entry| entry.ask_for_dry_run(Cause::Trigger));
        match object {
            Some(object) => {
                if let btree_map::Entry::Vacant(place) = self.entries.entry(key.clone()) {
                    self.memory.taken += memory::bytes(key, place.insert(Box::default()));
                }
                let measures = self.measures;
                let is_listing = self.listing.contains(&key.resource);
                self.update(key, now, |entry| {
                    entry.has_changed_unwatched |=
                        is_listing && (is_new || entry.object.version != object.version);
                    if measures {
                        entry.follow_requests(&object);
                    }
                    entry.replace(object);
                });
            }
            None => self.remove(key, now),
        }
        if has_rule_changed {
            self.sweep_now_and_later(Some(key.namespace.clone()), now);
        }
        self.make_room(now);
    }

    fn remove(&mut self, key: &Key, now: Now) {
        self.dependents.forget(key, self.entries.get(key).map(|entry| &entry.object));
        // With nothing to do, it leaves the queue and the timers.
        self.update(key, now, |entry| *entry = Entry::default());
        self.memory.taken -= self.entries.remove(key).map_or(0, |entry| memory::bytes(key, &entry));
        self.unconfirmed.remove(key);
    }

    pub fn begin_list(&mut self, resource: usize) {
        self.listing.insert(resource);
        self.unconfirmed.extend(self.keys_in(&None, |key, _| key.resource == resource));
    }

    /// The watch was away, and so perhaps was the policy server. What has changed meanwhile, or is held, gets a dry run.
    /// The rest is as it was, and a change to its rules or its Namespace shows in their own lists.
    pub fn end_list(&mut self, resource: usize, now: Now) {
        self.listing.remove(&resource);
        for key in self.keys_in(&None, |key, _| key.resource == resource) {
            if self.unconfirmed.contains(&key) {
                self.observe(&key, None, now);
            } else {
                self.update(&key, now, |entry| {
                    if std::mem::take(&mut entry.has_changed_unwatched) || entry.object.has_baseline() {
                        entry.ask_for_dry_run(Cause::Sweep);
                    }
                });
            }
        }
    }

    /// For when the policies have changed.
    pub fn classify_again(&mut self, classify: impl Fn(&Key, &mut Object), now: Now) {
        for key in self.keys_in(&None, |_, entry| !entry.object.installs.is_empty()) {
            self.update(&key, now, |entry| classify(&key, &mut entry.object));
        }
    }
}

/// Sweeps.
impl Agenda {
    /// The periodic sweep. Of the objects that are known to match no rule, it takes only a few, in turn.
    pub fn sweep_what_may_have_changed(&mut self, may_pass_over: impl Fn(&Key) -> bool, now: Now) {
        let (unmatched, others): (Vec<_>, Vec<_>) =
            self.entries().partition(|(key, entry)| entry.is_unmatched && may_pass_over(key));
        let start = self.sample_start.checked_rem(unmatched.len()).unwrap_or(0);
        let sample = unmatched.iter().cycle().skip(start).take(SAMPLE.min(unmatched.len()));
        let keys: Vec<_> = others.iter().chain(sample).map(|(key, _)| (*key).clone()).collect();
        self.sample_start = start + SAMPLE;
        self.update_all(keys, now, Entry::sweep);
    }

    fn sweep(&mut self, scope: &Scope, now: Now) {
        let keys = self.keys_in(scope, |_, entry| {
            entry.dry_run.is_none() || matches!(entry.state, State::BackingOff { .. })
        });
        self.update_all(keys, now, Entry::sweep);
    }

    /// For when the rules have changed, which may have ended a contest too.
    pub fn sweep_now_and_later(&mut self, scope: Scope, now: Now) {
        let contested = self.keys_in(&scope, |_, entry| !matches!(entry.contest, Contest::None));
        self.update_all(contested, now, |entry| entry.contest = Contest::None);
        self.sweep(&scope, now);
        self.repeated_sweeps.start(scope, now.steady);
    }
}

/// Jobs.
impl Agenda {
    pub fn run_timers(&mut self, now: Now) {
        self.make_room(now);
        for scope in self.repeated_sweeps.take_ready(now.steady) {
            self.sweep(&scope, now);
        }
        let dependents = self.dependents.take_ready(now.steady);
        self.update_all(dependents, now, |entry| entry.ask_for_dry_run(Cause::Trigger));
        while let Some((_, key)) = self.timers.first().filter(|(at, _)| *at <= now.wall).cloned() {
            self.update(&key, now, |entry| entry.ask_for_dry_run(Cause::Trigger));
        }
        while let Some((_, key)) = self.retries.first().filter(|(at, _)| *at <= now.steady).cloned() {
            self.update(&key, now, Entry::stop_backing_off);
        }
    }

    pub fn next_job(&mut self, now: Now) -> Option<Job> {
        self.run_timers(now);
        if self.paused_until.is_some_and(|until| now.steady < until) {
            return None;
        }
        let key = self.queue.next()?;
        let entry = self.entries.get(&key)?;
        let task = entry.task(now);
        let before = entry.object.clone();
        self.update(&key, now, |entry| entry.start(task));
        Some(Job { key, task, before, started: now.wall, recipients: Recipients::default() })
    }

    /// When [`Self::next_job`] may next have something.
    pub fn next_moment(&self, now: Now) -> Option<Instant> {
        let moments = [
            self.has_work().then(|| self.paused_until.unwrap_or(now.steady)),
            self.timers.first().map(|(at, _)| now.instant_of(*at)),
            self.retries.first().map(|(at, _)| *at),
            self.dependents.next_moment(),
            self.repeated_sweeps.next_moment(),
        ];
        moments.into_iter().flatten().min()
    }

    pub fn finish(&mut self, job: &Job, outcome: &Outcome, now: Now) -> Result<(), Retry> {
        // The watch may be ahead of this reply, even with a new object of the same name.
        let is_overtaken = self.object(&job.key).is_some_and(|object| object.version != job.before.version);
        match outcome {
            Err(Failure::Gone) if !is_overtaken => self.observe(&job.key, None, now),
            Err(failure) => return Err(self.back_off(job, failure, now)),
            Ok((reply, finding)) => {
                if !is_overtaken && self.entries.contains_key(&job.key) {
                    self.store(&job.key, Some(reply.object.clone()), now);
                }
                // Clock skew, an old policy server and a webhook that failed open all answer 200.
                if job.task == Task::Wake && reply.object.is_due(job.started) {
                    let warnings: String =
                        reply.warnings.iter().map(|warning| format!("; {warning}")).collect();
                    let still_due = Failure::Transient(format!("it is still due after the patch{warnings}"));
                    return Err(self.back_off(job, &still_due, now));
                }
                self.succeed(job, reply, *finding, now);
            }
        }
        Ok(())
    }

    fn succeed(&mut self, job: &Job, reply: &Reply, finding: Finding, now: Now) {
        let ends_outage =
            self.entries.get(&job.key).and_then(|entry| entry.failures).is_some_and(Failures::is_outage);
        if ends_outage {
            let waiting: Vec<_> = self.in_outage().map(|(key, _)| key.clone()).collect();
            self.update_all(waiting, now, Entry::stop_backing_off);
        }
        self.update(&job.key, now, |entry| entry.succeed(job, reply, finding, now));
    }

    fn back_off(&mut self, job: &Job, failure: &Failure, now: Now) -> Retry {
        if let Failure::Throttled(pause) = failure {
            self.paused_until = Some(now.steady + *pause);
        }
        let entry = self.entries.get(&job.key);
        let failures = Failures::after(entry.and_then(|entry| entry.failures), failure, job.started);
        let is_slow = !failures.has_quick_retries();
        let has_just_slowed = is_slow && entry.is_some_and(|entry| entry.refusal.is_none());
        self.update(&job.key, now, |entry| {
            // A sweep that is refused waits for the next sweep. A due time stays due, and is tried slowly.
            if failures.is_transient {
                entry.ask_for_dry_run(Cause::Sweep);
            }
            // The first cause is kept, since a later one may differ in a port or a time, and a status must not churn.
            if has_just_slowed {
                entry.refusal = Some(one_line(failure.cause(), 300).into());
            }
            entry.failures = Some(failures);
            entry.state = State::BackingOff { until: now.steady + failures.delay() };
        });
        Retry { cause: failure.cause().to_owned(), is_slow, has_just_slowed }
    }

    fn in_outage(&self) -> impl Iterator<Item = (&Key, Failures)> {
        let waiting =
            self.retries.iter().filter_map(|(_, key)| Some((key, self.entries.get(key)?.failures?)));
        waiting.filter(|(_, failures)| failures.is_outage())
    }

    /// Retries one object ahead of its time, to learn whether an outage is over.
    pub fn retry_one_early(&mut self, now: Now) {
        let longest =
            self.in_outage().min_by_key(|(_, failures)| failures.last_try).map(|(key, _)| key.clone());
        self.update_all(longest, now, Entry::stop_backing_off);
    }

    /// Whether every object has been dealt with, or has used up its quick retries.
    pub fn is_settled(&self) -> bool {
        self.entries.values().all(|entry| match entry.state {
            State::Idle => true,
            State::BackingOff { .. } => !entry.failures.is_some_and(Failures::has_quick_retries),
            State::Queued(_) | State::InFlight(_) => false,
        })
    }

    /// Whether any object has changed since this was last asked.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub fn has_work(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn has_only_sweeps(&self) -> bool {
        self.queue.has_only_sweeps()
    }

    pub fn has_yielded(&self, key: &Key, now: Now) -> bool {
        self.entries.get(key).is_some_and(|entry| entry.contest.has_yielded(now.steady))
    }
}

/// Memory.
impl Agenda {
    /// Details go before objects do.
    fn make_room(&mut self, now: Now) {
        for (namespace, excess) in self.memory.excess(self.entries()) {
            let target = self.memory.taken - excess;
            let mut keys = self.keys_in(&Some(Arc::clone(&namespace)), |_, _| true);
            keys.sort_by_cached_key(|key| {
                self.entries.get(key).map(|entry| self.memory.priority(key, entry))
            });
            for key in &keys {
                if self.memory.taken > target {
                    self.update(key, now, |entry| memory::shrink(&mut entry.object));
                }
            }
            for key in &keys {
                if self.memory.taken > target {
                    if let Some(entry) = self.entries.get(key) {
                        self.memory.forgotten.add(entry);
                    }
                    self.remove(key, now);
                    self.memory.incomplete.insert(key.resource);
                    *self.memory.evicted.entry(Arc::clone(&namespace)).or_default() += 1;
                }
            }
        }
    }

    /// Takes in an object of a further list, unless it is known.
    pub fn observe_relisted(&mut self, key: &Key, object: Object, now: Now) {
        if !self.entries.contains_key(key) {
            self.memory.relisted.push(key.clone());
            self.observe(key, Some(object), now);
            self.ask_for_dry_runs([key.clone()], now);
        }
    }

    /// If the list ran ahead of the dry runs, its objects would be evicted again before theirs.
    pub fn takes_relisted(&mut self) -> bool {
        let is_queued =
            |key: &Key| self.entries.get(key).is_some_and(|entry| matches!(entry.state, State::Queued(_)));
        self.memory.relisted.retain(is_queued);
        self.memory.relisted.len() < MOST_RELISTED
    }
}

#[cfg(test)]
mod tests;
