//! The patches that bring rule objects' status up to date. The index only computes them; the main loop sends them.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::observed::{Namespace, Rule};
use crate::agenda::{Agenda, delay_after};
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
    is_pending: bool,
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
        if written.spec != stored.spec || stored.observed.is_none() || stored.observed == observed_hash {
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
        if status.is_empty() {
            written.failures = 0;
        } else if written.is_pending || now < ready_at || self.queue.len() >= MOST_QUEUED {
            self.retry_at = self.retry_at.into_iter().chain([ready_at]).min();
        } else {
            written.is_pending = true;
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
        self.queue.pop_front()
    }

    /// `Err` says why the patch does not count.
    pub fn finish(
        &mut self,
        patch: &StatusPatch,
        reply: Result<Reply, Failure>,
        now: Instant,
    ) -> Result<(), String> {
        let Some(written) = self.written.get_mut(&patch.key) else { return Ok(()) };
        let outcome = match reply.map(|reply| reply.object.rule.unwrap_or_default()) {
            Err(Failure::Gone) => Ok(()),
            Err(failure) => Err(failure.cause().to_owned()),
            Ok(stored)
                if patch.body.pointer("/status/affectedResources").is_some()
                    && stored.affected_resources != Some(patch.affected) =>
            {
                Err("status.affectedResources was not stored".to_owned())
            }
            Ok(stored) if patch.observed.is_some() && stored.observed.is_none() => {
                Err("status.observed was not stored".to_owned())
            }
            Ok(_) => {
                written.observed = patch.observed.or(written.observed);
                Ok(())
            }
        };
        written.is_pending = false;
        written.failures = if outcome.is_ok() { 0 } else { written.failures + 1 };
        written.not_before = Some(now + delay_after(written.failures));
        self.retry_at = self.retry_at.into_iter().chain(written.not_before).min();
        outcome
    }

    pub fn is_settled(&self) -> bool {
        self.written.values().all(|written| !written.is_pending)
    }
}

#[cfg(test)]
mod tests;
