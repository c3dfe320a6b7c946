//! What the waker makes of watch events and of replies.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, bail, ensure};
use tracing::{info, warn};
use wherewhen_client::Event;
use wherewhen_installed::InstallId;

use crate::agenda::Agenda;
use crate::args::Args;
use crate::clock::Now;
use crate::reporting::{Metrics, Notice, Outbox, StatusIndex, StatusPatch};
use crate::waking::{Failure, Finding, Job, Outcome, Reply, Task};
use crate::watching::streams::{ObjectEvent, WatchEvent};
use crate::watching::{Key, Object, View};

const NAMESPACES: &str = "the Namespaces' labels";
const EARLY_RETRY_EVERY: Duration = Duration::from_secs(2);
/// Even with no event, objects become overdue and contests lapse.
const RECOUNT_EVERY: Duration = Duration::from_secs(10);
/// Counting may have one part of the time in this many.
const COUNTING_SHARE: u32 = 10;
/// While wakes are waiting, a status gets one turn in this many.
const STATUS_SHARE: u64 = 16;

pub enum Work {
    Job(Box<Job>),
    Status(StatusPatch),
}

pub struct Controller<'a> {
    args: &'a Args,
    pub view: View,
    pub agenda: Agenda,
    pub metrics: Arc<Metrics>,
    statuses: StatusIndex,
    events: Outbox,
    /// Until these are listed, it is not known whose answers to wait for.
    unlisted_policies: BTreeSet<String>,
    broken_watches: BTreeSet<String>,
    /// With `--once`, the objects that could not be brought up to date, and why.
    given_up: BTreeMap<Key, String>,
    has_been_answered: bool,
    further_passes: usize,
    turns: u64,
    next_early_retry: Instant,
    earliest_recount: Instant,
    latest_recount: Instant,
}

impl<'a> Controller<'a> {
    pub fn new(args: &'a Args, now: Instant) -> Self {
        Self {
            args,
            view: View::new(&args.resources, &args.rule_resources),
            // A single sweep serves no metrics.
            agenda: Agenda::within(usize::from(args.object_memory) * 1_000_000).measuring(!args.once),
            metrics: Arc::new(Metrics::new()),
            statuses: StatusIndex::default(),
            events: Outbox::default(),
            unlisted_policies: args.policies.iter().cloned().collect(),
            broken_watches: BTreeSet::new(),
            given_up: BTreeMap::new(),
            has_been_answered: false,
            further_passes: 0,
            turns: 0,
            next_early_retry: now,
            earliest_recount: now,
            latest_recount: now,
        }
    }

    pub fn on_watch_event(&mut self, event: WatchEvent, now: Now) -> Result<()> {
        match event {
            WatchEvent::Discovered(position, api) => {
                let Some(resource) = self.view.resources.get_mut(position) else { return Ok(()) };
                if api.is_none() && (resource.api.is_some() || !resource.is_listed) {
                    warn!("the cluster has no resource {}; it is watched once it appears", resource.name);
                }
                resource.api = api;
                if resource.api.is_none() {
                    self.agenda.begin_list(position);
                    self.end_list(position, now);
                }
            }
            WatchEvent::Object(position, Ok(event)) => self.on_object_event(position, event, now),
            WatchEvent::Object(position, Err(error)) => {
                let name = self.view.resource_name(position).to_owned();
                if self.args.once {
                    bail!("cannot watch {name}: {error}");
                }
                self.note_broken(name, &error);
            }
            WatchEvent::Namespace(Ok(event)) => {
                if matches!(event, Event::InitDone) {
                    self.broken_watches.remove(NAMESPACES);
                }
                if let Some(changed) = self.view.namespaces.apply(event) {
                    self.agenda.sweep_now_and_later(Some(changed.into()), now);
                }
            }
            WatchEvent::Namespace(Err(error)) => self.note_broken(NAMESPACES.to_owned(), &error),
            WatchEvent::Policy(name, Ok(event)) => {
                if !matches!(event, Event::Init | Event::InitApply(_)) {
                    self.unlisted_policies.remove(&name);
                    self.broken_watches.remove(&format!("the policy {name}"));
                }
                let has_gone_live = self.view.policies.apply(&name, event, now.steady);
                self.agenda.classify_again(|key, object| self.view.classify(key, object, now.wall), now);
                if has_gone_live && !self.args.once {
                    info!(policy = name, "sweeping: the policy's settings are live");
                    self.agenda.sweep_now_and_later(None, now);
                }
            }
            WatchEvent::Policy(name, Err(error)) => {
                self.unlisted_policies.remove(&name);
                self.note_broken(format!("the policy {name}"), &error);
            }
        }
        Ok(())
    }

    fn note_broken(&mut self, watch: String, error: &Error) {
        warn!("cannot watch {watch}: {error}");
        self.broken_watches.insert(watch);
    }

    /// `None` for an object in a namespace that is left alone.
    fn classified(&self, key: &Key, mut object: Object, now: Now) -> Option<Object> {
        self.view.classify(key, &mut object, now.wall);
        let is_excluded =
            self.args.excluded_namespaces.iter().any(|name| name == self.view.namespace_of(key));
        (!is_excluded).then_some(object)
    }

    fn on_object_event(&mut self, position: usize, event: ObjectEvent, now: Now) {
        let (key, object) = match event {
            Event::Init => return self.agenda.begin_list(position),
            Event::InitDone => return self.end_list(position, now),
            Event::InitApply(found) | Event::Apply(found) => found,
            Event::Delete((key, _)) => (key, None),
        };
        let Some(object) = object.and_then(|object| self.classified(&key, object, now)) else {
            return self.agenda.observe(&key, None, now);
        };
        // Only a policy with rules by the clock fails open, and so may have missed this write.
        if !self.args.once && self.view.recipients(&key, &object).sure.iter().any(InstallId::is_timed) {
            self.agenda.observe_write(&key, object, now);
        } else {
            self.agenda.observe(&key, Some(object), now);
        }
    }

    fn end_list(&mut self, position: usize, now: Now) {
        self.agenda.end_list(position, now);
        self.broken_watches.remove(self.view.resource_name(position));
        let was_listed = self.view.is_listed();
        self.view.resources.get_mut(position).into_iter().for_each(|resource| resource.is_listed = true);
        if !was_listed && self.view.is_listed() {
            // The rule objects of the first list were no changes. But the policy server may be starting too.
            self.agenda.repeated_sweeps.cancel();
            if !self.args.once {
                self.agenda.repeated_sweeps.start(None, now.steady);
            }
        }
    }

    /// For the further list with which a sweep reaches the objects that the agenda had no room for.
    pub fn on_relisted(&mut self, position: usize, event: Result<ObjectEvent>, now: Now) -> Result<()> {
        match event {
            Ok(Event::InitApply((key, Some(object)))) => {
                if let Some(object) = self.classified(&key, object, now) {
                    self.agenda.observe_relisted(&key, object, now);
                }
            }
            Ok(_) => {}
            Err(error) if self.args.once => {
                bail!("cannot list {}: {error}", self.view.resource_name(position))
            }
            Err(error) => {
                warn!("cannot list {} for a sweep: {error}", self.view.resource_name(position));
                self.agenda.memory.incomplete.insert(position);
            }
        }
        Ok(())
    }

    pub fn sweep_periodically(&mut self, now: Now) {
        let sees_every_change = self.args.watch_namespaces
            && self.broken_watches.is_empty()
            && self.view.namespaces.are_all_kept();
        let hidden = self.view.with_hidden_changes();
        let may_pass_over =
            |key: &Key| sees_every_change && !hidden.contains(self.view.resource_name(key.resource));
        self.agenda.sweep_what_may_have_changed(may_pass_over, now);
    }

    /// An object that is due goes first, then a status, and then a sweep.
    pub fn next_work(&mut self, now: Now) -> Option<Work> {
        if !self.unlisted_policies.is_empty() {
            return None;
        }
        self.agenda.run_timers(now);
        self.turns += 1;
        if (self.agenda.has_only_sweeps() || self.turns.is_multiple_of(STATUS_SHARE))
            && let Some(patch) = self.statuses.next_patch()
        {
            return Some(Work::Status(patch));
        }
        let job = self.agenda.next_job(now)?;
        let mut recipients = self.view.recipients(&job.key, &job.before);
        // A single sweep has no later one to make up for an install that was silent.
        recipients.is_changing &= !self.args.once;
        Some(Work::Job(Box::new(Job { recipients, ..job })))
    }

    pub fn next_moment(&self, now: Now) -> Option<Instant> {
        if !self.unlisted_policies.is_empty() {
            return None;
        }
        let has_status_ready = self.statuses.has_patches() && self.agenda.has_only_sweeps();
        if has_status_ready { Some(now.steady) } else { self.agenda.next_moment(now) }
    }

    pub fn on_status_reply(&mut self, patch: &StatusPatch, reply: Result<Reply, Failure>, now: Now) {
        let Err(retry) = self.statuses.finish(patch, &reply, now.steady) else {
            self.given_up.remove(&patch.key);
            return reply.into_iter().for_each(|reply| self.agenda.observe_status(&patch.key, &reply.object));
        };
        self.metrics.failures.inc();
        warn!(object = self.view.title(&patch.key), cause = retry.cause, "its status is not up to date");
        if retry.is_slow && self.args.once {
            self.given_up.insert(patch.key.clone(), retry.cause);
        }
    }

    pub fn on_outcome(&mut self, job: &Job, mut outcome: Outcome, now: Now) {
        if let Ok((reply, _)) = &mut outcome {
            self.view.classify(&job.key, &mut reply.object, now.wall);
        }
        let had_yielded = self.agenda.has_yielded(&job.key, now);
        if let Err(retry) = self.agenda.finish(job, &outcome, now) {
            self.metrics.failures.inc();
            warn!(object = self.view.title(&job.key), cause = retry.cause, "not brought up to date");
            if retry.has_just_slowed {
                self.leave_event(job, Notice::of_failure(&job.before, &retry.cause), now);
            }
            if retry.is_slow && self.args.once {
                self.given_up.insert(job.key.clone(), retry.cause);
            }
            return;
        }
        self.given_up.remove(&job.key);
        if !had_yielded && self.agenda.has_yielded(&job.key, now) {
            let notice = Notice::of_contest(&job.before);
            warn!(object = self.view.title(&job.key), "contested: {}", notice.note);
            self.leave_event(job, notice, now);
        }
        if let Ok((reply, finding)) = &outcome {
            self.report_success(job, &reply.object, *finding, now);
        }
    }

    fn leave_event(&mut self, job: &Job, notice: Notice, now: Now) {
        if let Some(api) = self.view.api(job.key.resource) {
            self.events.add(api.clone(), job.key.clone(), notice, now.steady);
        }
    }

    fn report_success(&mut self, job: &Job, after: &Object, finding: Finding, now: Now) {
        let Job { key, before, .. } = job;
        if let (Task::Wake, Some(due)) = (job.task, before.due()) {
            self.metrics.wakes.inc();
            self.metrics.lateness.observe((now.wall - due).as_seconds_f64());
        } else {
            self.metrics.sweeps.inc();
        }
        self.has_been_answered |= finding != Finding::Unanswered;
        if finding != Finding::Patched || after.version == before.version {
            return;
        }
        let rules =
            |object: &Object| object.rules_in_force().map(|(_, name)| name).collect::<Vec<_>>().join(",");
        info!(
            object = self.view.title(key),
            rules_before = rules(before),
            rules_after = rules(after),
            "woke"
        );
        let flag = if key.namespace.is_empty() { "" } else { " -n " };
        let arguments =
            format!("{}/{}{flag}{}", self.view.resource_name(key.resource), key.name, key.namespace);
        if let Some(notice) = Notice::of_change(&arguments, before, after, job.task != Task::Wake) {
            self.leave_event(job, notice, now);
        }
    }

    pub fn tick(&mut self, now: Now) {
        if self.view.policies.has_missed_rollout(now.steady) {
            info!("sweeping: a policy has new settings, and no rollout was seen");
            self.agenda.sweep_now_and_later(None, now);
        }
        if self.earliest_recount <= now.steady
            && (self.agenda.take_changed()
                || self.latest_recount <= now.steady
                || self.statuses.needs_update(now.steady))
        {
            self.recount(now);
        }
        for (namespace, objects) in std::mem::take(&mut self.agenda.memory.evicted) {
            warn!(
                namespace = &*namespace,
                objects, "no room: these wait for a further list; raise --object-memory"
            );
            self.metrics.left_out.inc_by(objects);
        }
        if !self.args.once && self.next_early_retry <= now.steady {
            self.next_early_retry = now.steady + EARLY_RETRY_EVERY;
            self.agenda.retry_one_early(now);
        }
        self.events.send(self.agenda.has_work(), now.steady);
        self.metrics.count_objects(&self.agenda, now);
        self.metrics.broken_watches.set(self.broken_watches.len() as i64);
        self.metrics.is_ready.store(self.view.is_listed(), Relaxed);
        self.metrics.heartbeat.send_replace(now.steady);
    }

    /// The counts by rule, which take a pass over every object.
    fn recount(&mut self, now: Now) {
        if self.view.is_listed() {
            self.latest_recount = now.steady + RECOUNT_EVERY;
            let unknown = self.statuses.update(&self.agenda, &self.view, now);
            self.agenda.ask_for_dry_runs(unknown, now);
        }
        self.metrics.count_by_rule(&self.agenda);
        self.metrics.count_savings(&self.agenda);
        self.earliest_recount = now.steady + now.steady.elapsed() * COUNTING_SHARE;
    }

    pub fn is_settled(&self) -> bool {
        self.view.is_listed()
            && self.agenda.is_settled()
            && self.statuses.is_settled()
            && self.events.is_empty()
    }

    /// Whether `--once` needs a further list, for the objects that it had no room for.
    pub fn begin_further_pass(&mut self) -> bool {
        // A pass's own patches come back as changes, and may push out objects that it has yet to check.
        const MOST_FURTHER_PASSES: usize = 3;
        let memory = &self.agenda.memory;
        let is_needed =
            !memory.incomplete.is_empty() && (self.further_passes == 0 || memory.forgotten.has_unfinished);
        if !is_needed || self.further_passes == MOST_FURTHER_PASSES {
            return false;
        }
        self.further_passes += 1;
        // The list brings them all back.
        self.agenda.memory.forgotten = Default::default();
        true
    }

    /// The end of `--once`.
    pub fn conclude(&self) -> Result<()> {
        let objects = self.agenda.entries().count();
        let forgotten = &self.agenda.memory.forgotten;
        let unnamed = || {
            "some that there was no room to keep track of; raise --object-memory to have them named"
                .to_owned()
        };
        if self.args.expect_clean {
            let dirty = self.agenda.entries().filter(|(_, entry)| entry.object.has_baseline());
            let dirty: Vec<_> = dirty
                .map(|(key, _)| self.view.title(key))
                .chain(forgotten.has_baseline.then(unnamed))
                .collect();
            ensure!(
                dirty.is_empty(),
                "these objects still hold values that a policy wrote; drain first (helm upgrade with --set drain=true), and wait until they are restored:\n{}",
                dirty.join("\n")
            );
        } else {
            let failed: Vec<_> = self
                .given_up
                .iter()
                .map(|(key, cause)| format!("{}: {cause}", self.view.title(key)))
                .chain(forgotten.has_unfinished.then(unnamed))
                .collect();
            ensure!(
                failed.is_empty(),
                "these objects could not be brought up to date:\n{}",
                failed.join("\n")
            );
            ensure!(
                objects == 0 || self.has_been_answered || self.view.policies.installs().next().is_some(),
                "no policy answered for any of {objects} objects: its webhook is failing open, or is not sent them"
            );
        }
        info!(objects, "the sweep is over");
        Ok(())
    }
}
