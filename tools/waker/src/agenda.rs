//! What to do next, and when. It does no I/O and reads no clock.

mod followers;
mod outcomes;
mod room;
mod rule_objects;
mod sweeps;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use crate::clock::{Now, WallTime};
use crate::footprint;
use crate::job::Job;
use crate::object::{Key, Summary};
use crate::queue::Queue;
use crate::tracked::{Cause, State, Tracked};
use followers::Followers;

/// After these, one try a minute.
const RETRY_SECONDS: [u64; 5] = [1, 2, 4, 8, 16];

/// `None` is every namespace.
type Reach = Option<Arc<str>>;

struct LaterSweep {
    at: Instant,
    repeats: usize,
}

#[derive(Default)]
struct Room {
    limit: Option<usize>,
    taken: usize,
    /// The resources of which objects have been left out.
    incomplete: BTreeSet<usize>,
    /// By namespace, and not yet told.
    left_out: BTreeMap<Arc<str>, u64>,
    /// Objects that were left out, and are back for a look.
    visitors: Vec<Key>,
}

#[derive(Default)]
pub struct Agenda {
    /// Boxed, since a map's nodes are half empty.
    objects: BTreeMap<Key, Box<Tracked>>,
    alarms: BTreeSet<(WallTime, Key)>,
    retries: BTreeSet<(Instant, Key)>,
    queue: Queue,
    /// Not yet seen in the list that is under way.
    unconfirmed: BTreeSet<Key>,
    later_sweeps: BTreeMap<Reach, LaterSweep>,
    followers: Followers,
    paused_until: Option<Instant>,
    sample_start: usize,
    room: Room,
    has_changed: bool,
}

impl Agenda {
    /// Changes the object, and puts it where it then belongs: in the queue, on a timer, or nowhere.
    fn update(&mut self, key: &Key, now: Now, change: impl FnOnce(&mut Tracked)) {
        let Some(tracked) = self.objects.get_mut(key) else { return };
        self.has_changed = true;
        let mut ticket = None;
        match tracked.state {
            State::BackingOff { until } => drop(self.retries.remove(&(until, key.clone()))),
            State::Queued(held) => ticket = Some(held),
            State::Resting | State::InFlight(_) => {}
        }
        if let Some(alarm) = tracked.alarm.take() {
            self.alarms.remove(&(alarm, key.clone()));
        }

        self.room.taken -= footprint::bytes(key, tracked);
        change(tracked);
        self.room.taken += footprint::bytes(key, tracked);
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
        let cause = self.objects.get(key).zip(summary.as_ref()).and_then(|(tracked, summary)| {
            let is_in_force = summary.attended().any(|stamp| stamp.has_baseline || !stamp.rules.is_empty());
            match &tracked.summary {
                _ if !is_in_force => None,
                // `kubectl scale` and autoscalers write past admission.
                before if before.generation != summary.generation => Some(Cause::Write),
                // So does anyone, while the policy server is away.
                before => (before.writes != summary.writes).then_some(Cause::Sweep),
            }
        });
        self.store(key, summary, now);
        if let Some(cause) = cause {
            self.update(key, now, |tracked| tracked.look_at(cause));
        }
    }

    /// [`Self::observe`], for a write that the policies may have missed: with no stamp to show, nothing says that they saw it.
    pub fn observe_write(&mut self, key: &Key, summary: Summary, now: Now) {
        let is_in_doubt = match self.objects.get(key).map(|tracked| &tracked.summary) {
            Some(before) => before.inputs != summary.inputs || before.stamps.len() > summary.stamps.len(),
            None => summary.stamps.is_empty(),
        };
        self.observe(key, Some(summary), now);
        if is_in_doubt {
            self.update(key, now, |tracked| tracked.look_at(Cause::Sweep));
        }
    }

    fn store(&mut self, key: &Key, summary: Option<Summary>, now: Now) {
        self.unconfirmed.remove(key);
        let spec_before = self.objects.get(key).and_then(|tracked| tracked.summary.spec);
        let spec_changed = spec_before != summary.as_ref().and_then(|summary| summary.spec);
        let before = self.objects.get(key).map(|tracked| &tracked.summary);
        for follower in self.followers.observe(key, before, summary.as_ref(), now.steady) {
            self.update(&follower, now, |tracked| tracked.look_at(Cause::Turn));
        }
        match summary {
            Some(summary) => {
                if let Entry::Vacant(place) = self.objects.entry(key.clone()) {
                    self.room.taken += footprint::bytes(key, place.insert(Box::default()));
                }
                self.update(key, now, |tracked| tracked.see(summary));
            }
            None => self.remove(key, now),
        }
        if spec_changed {
            self.sweep_now_and_later(Some(key.namespace.clone()), now);
        }
        self.make_room(now);
    }

    fn remove(&mut self, key: &Key, now: Now) {
        self.followers.forget(key, self.objects.get(key).map(|tracked| &tracked.summary));
        // With nothing to do, it leaves the queue and the timers.
        self.update(key, now, |tracked| *tracked = Tracked::default());
        self.room.taken -= self.objects.remove(key).map_or(0, |tracked| footprint::bytes(key, &tracked));
        self.unconfirmed.remove(key);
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

    /// Judges every stamp again, as after news of the policies.
    pub fn appraise(&mut self, appraise: impl Fn(&Key, &mut Summary), now: Now) {
        for key in self.keys_in(&None, |tracked| !tracked.summary.stamps.is_empty()) {
            self.update(&key, now, |tracked| appraise(&key, &mut tracked.summary));
        }
    }

    fn run_timers(&mut self, now: Now) {
        self.run_later_sweeps(now);
        for follower in self.followers.take_ready(now.steady) {
            self.update(&follower, now, |tracked| tracked.look_at(Cause::Turn));
        }
        while let Some((_, key)) = self.alarms.first().filter(|(at, _)| *at <= now.wall).cloned() {
            self.update(&key, now, |tracked| tracked.look_at(Cause::Turn));
        }
        while let Some((_, key)) = self.retries.first().filter(|(at, _)| *at <= now.steady).cloned() {
            self.update(&key, now, Tracked::stop_backing_off);
        }
    }

    pub fn next_job(&mut self, now: Now) -> Option<Job> {
        self.make_room(now);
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
            is_sent_to_none: false,
            observed: tracked.pending_report().cloned(),
        };
        // Any patch runs the policies, so it does a sweep's work too.
        self.update(&key, now, |tracked| tracked.state = State::InFlight(tracked.chores.look.take()));
        Some(job)
    }

    /// When [`Self::next_job`] may next have something.
    pub fn next_moment(&self, now: Now) -> Option<Instant> {
        let moments = [
            (!self.queue.is_empty()).then(|| self.paused_until.unwrap_or(now.steady)),
            self.alarms.first().map(|(at, _)| now.instant_of(*at)),
            self.retries.first().map(|(at, _)| *at),
            self.followers.next_moment(),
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
        !self.objects.values().any(|tracked| is_busy(tracked))
    }

    /// Whether any object has changed since this was last asked.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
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
