//! The policies that the waker was told of: what they are sent, and when new settings go live.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use chrono::TimeDelta;
use kube::api::DynamicObject;
use serde_json::Value;

use crate::clock::WallTime;
use crate::install::{Install, InstallId, Sending, Subject};
use crate::object::{Care, Controller, Summary};

/// A policy's status stays as it was until Kubewarden's controller has begun the rollout.
pub const REACTION: Duration = Duration::from_secs(5);
/// If no rollout has been seen by then, the watch has missed it.
const PATIENCE: Duration = Duration::from_secs(60);
/// A due time that no known install has moved for this long was left by one that is gone.
const ABANDONED_AFTER: TimeDelta = TimeDelta::minutes(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Settings {
    Live,
    /// Found active at the start, which may be the moment before a rollout.
    Presumed {
        until: Instant,
    },
    /// Changed, and their rollout has not begun.
    Announced {
        sweep_anyway: Option<Instant>,
    },
    RollingOut,
}

struct Policy {
    install: Option<Install>,
    generation: Option<i64>,
    /// A hash of what the policy server is configured with.
    served: u64,
    settings: Settings,
}

#[derive(Default)]
pub struct Policies(BTreeMap<String, Policy>);

impl Policies {
    /// Whether everything is now to be swept. A pod's restart makes a policy inactive for a while too,
    /// and changes nothing.
    pub fn hear(&mut self, name: &str, object: Option<&DynamicObject>, now: Instant) -> bool {
        let (earlier, Some(object)) = (self.0.remove(name), object) else { return false };
        let served = ["module", "mode", "settings", "contextAwareResources"]
            .map(|key| object.data.get("spec")?.get(key));
        let served = BuildHasherDefault::<DefaultHasher>::new().hash_one(served);
        let (generation, is_active) = (object.metadata.generation, is_active(&object.data));
        let before = match &earlier {
            None => Settings::Presumed { until: now + REACTION },
            Some(earlier) if earlier.served != served => {
                Settings::Announced { sweep_anyway: Some(now + PATIENCE) }
            }
            Some(earlier) => earlier.settings,
        };
        let is_new = earlier.is_none_or(|earlier| earlier.generation != generation);
        let (settings, sweeps) = match (before, is_active) {
            (Settings::RollingOut, true) => (Settings::Live, true),
            (Settings::Announced { .. }, true) => (before, false),
            (_, true) => (before, is_new),
            (Settings::Presumed { until }, false) if until < now && !is_new => (Settings::Live, false),
            (Settings::Live, false) if !is_new => (Settings::Live, false),
            (_, false) => (Settings::RollingOut, false),
        };
        self.0.insert(name.to_owned(), Policy { install: Install::of(object), generation, served, settings });
        sweeps
    }

    /// Whether a rollout has been awaited in vain, so that everything is to be swept.
    pub fn tick(&mut self, now: Instant) -> bool {
        let mut sweeps = false;
        for policy in self.0.values_mut() {
            if let Settings::Announced { sweep_anyway } = &mut policy.settings {
                sweeps |= sweep_anyway.take_if(|at| *at <= now).is_some();
            }
        }
        sweeps
    }

    pub fn installs(&self) -> impl Iterator<Item = &Install> {
        self.0.values().filter_map(|policy| policy.install.as_ref())
    }

    /// Says of each stamp whether its install will act on it.
    pub fn appraise(&self, resource: &str, summary: &mut Summary, now: WallTime) {
        for stamp in &mut summary.stamps {
            let is_stale = !stamp.has_baseline && stamp.due.is_some_and(|due| now - due > ABANDONED_AFTER);
            let mut known = self.installs().filter(|install| install.id == stamp.install).peekable();
            let is_known = known.peek().is_some();
            stamp.care = match (known.find(|install| install.is_sent(resource)), summary.controller) {
                (Some(install), _) if install.is_monitoring() => Care::Monitored,
                (None, Some(Controller::ScaledObject)) => Care::Copy,
                (None, Some(Controller::Other)) if is_known => Care::Copy,
                (None, _) if is_stale && !self.0.is_empty() => Care::Abandoned,
                _ => Care::Attended,
            };
        }
    }

    pub fn sure_to_answer(&self, subject: Subject<'_>) -> impl Iterator<Item = &InstallId> {
        let answers =
            move |install: &&Install| !install.is_monitoring() && install.sending(subject) == Sending::Sure;
        self.installs().filter(answers).map(|install| &install.id)
    }

    pub fn is_sent_to_none(&self, subject: Subject<'_>) -> bool {
        self.installs().map(|install| install.sending(subject)).max() == Some(Sending::Never)
    }

    /// The installs without whose answer a look at this object does not count.
    pub fn awaited(&self, subject: Subject<'_>, summary: &Summary) -> BTreeSet<InstallId> {
        self.sure_to_answer(subject).chain(summary.attended().map(|stamp| &stamp.install)).cloned().collect()
    }
}

/// While new settings roll out, `policyStatus` stays `active` and only the condition turns false.
pub fn is_active(policy: &Value) -> bool {
    let mut conditions = policy.pointer("/status/conditions").and_then(Value::as_array).into_iter().flatten();
    let is = |condition: &Value, key, text: &str| condition.get(key).is_some_and(|value| value == text);
    policy.pointer("/status/policyStatus").is_some_and(|status| status == "active")
        && !conditions
            .any(|condition| is(condition, "type", "PolicyActive") && is(condition, "status", "False"))
}

#[cfg(test)]
mod tests;
