//! The patches that bring rule objects' status up to date. The index only computes them; the main loop sends them.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::observed::{Namespace, Rule};
use crate::agenda::{Agenda, QUICK_RETRIES, Retry, delay_after};
use crate::clock::Now;
use crate::waking::{Failure, Reply};
use crate::watching::{Key, View, hash};

/// The rest wait for the next update.
const MOST_QUEUED: usize = 2_000;

#[derive(Debug)]
pub struct StatusPatch {
    pub key: Key,
    pub body: Value,
    affected: u64,
    observed: Option<u64>,
}

/// What this waker has written to one rule object.
#[derive(Default)]
struct Written {
    /// Hashes of its `spec`, and of the last `observed` for that spec.
    spec: u64,
    observed: Option<u64>,
    /// Whether `observed` was stored at the last update. A CRD of the first release prunes it.
    had_observed: bool,
    is_behind: bool,
    is_in_flight: bool,
    failures: usize,
    /// After a success too, since the watch needs a moment to show it.
    not_before: Option<Instant>,
}

#[derive(Default)]
pub struct StatusIndex {
    written: BTreeMap<Key, Written>,
    queue: VecDeque<StatusPatch>,
    /// When a patch that had to wait can be made.
    retry_at: Option<Instant>,
}

impl StatusIndex {
    /// Queues a patch for each status that differs, and gives the objects of which too little is known for that.
    pub fn update(&mut self, agenda: &Agenda, view: &View, now: Now) -> Vec<Key> {
        let mut earlier = std::mem::take(&mut self.written);
        self.retry_at = None;
        self.queue.clear();
        let mut unknown = Vec::new();
        let entries: Vec<_> = agenda.entries().collect();
        for entries in entries.chunk_by(|(a, _), (b, _)| a.namespace == b.namespace) {
            let is_early = entries
                .first()
                .is_some_and(|(key, _)| agenda.repeated_sweeps.may_lack_new_rules(&key.namespace));
            let Some(namespace) = Namespace::of(entries, is_early, view, now) else { continue };
            let mut is_all_known = true;
            for rule in &namespace.rules {
                let mut written = earlier.remove(rule.key).unwrap_or_default();
                is_all_known &= self.compare(*rule, &namespace, &mut written, now.steady);
                self.written.insert(rule.key.clone(), written);
            }
            if !is_all_known {
                unknown.extend(namespace.unknown());
            }
        }
        unknown
    }

    /// Says whether it is known what the rule matches.
    fn compare(
        &mut self,
        rule: Rule<'_>,
        namespace: &Namespace<'_>,
        written: &mut Written,
        now: Instant,
    ) -> bool {
        let stored = rule.stored;
        let affected = namespace.affected_by(rule);
        let observed = namespace.observed(rule);
        let observed_hash = observed.as_ref().map(hash);
        let was_dropped = written.had_observed && stored.observed.is_none();
        written.had_observed = stored.observed.is_some();
        if written.spec != stored.spec || was_dropped || stored.observed == observed_hash {
            written.spec = stored.spec;
            written.observed = stored.observed.filter(|stored| Some(*stored) == observed_hash);
        }
        let mut status = Map::new();
        if stored.affected_resources != Some(affected) {
            status.insert("affectedResources".to_owned(), affected.into());
        }
        // Replicas may see things differently, so each writes only what is new to itself.
        let new_observed = observed_hash.filter(|hash| written.observed != Some(*hash));
        if new_observed.is_some() {
            status.insert("observed".to_owned(), json!(observed));
        }

        let ready_at = written.not_before.unwrap_or(now);
        written.is_behind = !status.is_empty();
        if status.is_empty() {
            written.failures = 0;
        } else if written.is_in_flight || now < ready_at || self.queue.len() >= MOST_QUEUED {
            self.retry_at = self.retry_at.into_iter().chain([ready_at]).min();
        } else {
            let body = json!({ "status": status });
            self.queue.push_back(StatusPatch {
                key: rule.key.clone(),
                body,
                affected,
                observed: new_observed,
            });
        }
        observed.is_some()
    }

    pub fn needs_update(&self, now: Instant) -> bool {
        self.retry_at.is_some_and(|at| at <= now)
    }

    pub fn has_patches(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn next_patch(&mut self) -> Option<StatusPatch> {
        let patch = self.queue.pop_front()?;
        self.written.get_mut(&patch.key)?.is_in_flight = true;
        Some(patch)
    }

    pub fn finish(
        &mut self,
        patch: &StatusPatch,
        reply: &Result<Reply, Failure>,
        now: Instant,
    ) -> Result<(), Retry> {
        let Some(written) = self.written.get_mut(&patch.key) else { return Ok(()) };
        let is_counted = patch.body.pointer("/status/affectedResources").is_some();
        let failure = match reply.as_ref().map(|reply| reply.object.rule.as_deref()) {
            Err(Failure::Gone) | Ok(None) => None,
            Err(failure) => Some(failure.cause()),
            Ok(Some(stored)) if is_counted && stored.affected_resources != Some(patch.affected) => {
                Some("status.affectedResources was not stored")
            }
            Ok(Some(stored)) => {
                written.observed = patch.observed.or(written.observed);
                written.had_observed = stored.observed.is_some();
                None
            }
        };
        written.is_in_flight = false;
        written.failures = if failure.is_some() { written.failures + 1 } else { 0 };
        written.not_before = Some(now + delay_after(written.failures));
        self.retry_at = self.retry_at.into_iter().chain(written.not_before).min();
        let is_slow = written.failures > QUICK_RETRIES;
        failure
            .map_or(Ok(()), |cause| Err(Retry { cause: cause.to_owned(), is_slow, has_just_slowed: false }))
    }

    /// Whether every status is up to date, or has used up its quick retries.
    pub fn is_settled(&self) -> bool {
        self.written.values().all(|written| !written.is_behind || written.failures > QUICK_RETRIES)
    }
}

#[cfg(test)]
mod tests;
