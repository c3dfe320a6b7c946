//! The policies that the waker was told of: what they are sent, and when new settings go live.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use chrono::TimeDelta;
use wherewhen_client::Event;
use wherewhen_installed::{ClusterAdmissionPolicy, InstallId, Request, Webhook};

use super::object::{Controller, InstallStatus, Object, hash};
use crate::clock::WallTime;

/// If no rollout has been seen by then, the watch has missed it.
const ROLLOUT_TIMEOUT: Duration = Duration::from_secs(60);
/// A due time that no known install has moved for this long was left by one that is gone.
const GONE_AFTER: TimeDelta = TimeDelta::minutes(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Settings {
    Live,
    /// Found active at the start, which may be the moment before a rollout.
    Presumed {
        until: Instant,
    },
    /// Changed, and their rollout has not begun.
    Changed {
        sweep_anyway: Option<Instant>,
    },
    RollingOut,
}

/// A policy that writes records.
pub struct Install {
    pub id: InstallId,
    pub webhook: Webhook,
    pub is_monitoring: bool,
}

struct Policy {
    install: Option<Install>,
    generation: Option<i64>,
    /// A hash of what the policy server is configured with.
    served: u64,
    settings: Settings,
}

#[derive(Default)]
pub struct Policies {
    by_name: BTreeMap<String, Policy>,
    /// Not yet seen in the list that is under way.
    unconfirmed: BTreeSet<String>,
}

impl Policies {
    /// Takes in an event of the watch on one policy, and says whether its new settings have just gone live.
    pub fn apply(&mut self, name: &str, event: Event<Box<ClusterAdmissionPolicy>>, now: Instant) -> bool {
        match event {
            Event::Init => _ = self.unconfirmed.insert(name.to_owned()),
            Event::InitApply(policy) | Event::Apply(policy) => {
                self.unconfirmed.remove(name);
                return self.update(name, *policy, now);
            }
            Event::InitDone if !self.unconfirmed.remove(name) => {}
            Event::InitDone | Event::Delete(_) => _ = self.by_name.remove(name),
        }
        false
    }

    fn update(&mut self, name: &str, policy: ClusterAdmissionPolicy, now: Instant) -> bool {
        let spec = &policy.spec;
        let served = hash((&spec.module, &spec.mode, &spec.settings, &spec.context_aware_resources));
        let earlier = self.by_name.remove(name);
        let before = match &earlier {
            None => Settings::Presumed { until: now + ClusterAdmissionPolicy::REACTION },
            Some(earlier) if earlier.served != served => {
                Settings::Changed { sweep_anyway: Some(now + ROLLOUT_TIMEOUT) }
            }
            Some(earlier) => earlier.settings,
        };
        let generation = policy.generation;
        let is_new = earlier.is_none_or(|earlier| earlier.generation != generation);
        let (settings, has_gone_live) = match (before, policy.is_active) {
            (Settings::RollingOut, true) => (Settings::Live, true),
            // The status is still that of the old settings.
            (Settings::Changed { .. }, true) => (before, false),
            // A change to the webhook alone needs no rollout.
            (_, true) => (before, is_new),
            // A pod's restart makes a policy inactive for a while too, and changes nothing.
            (Settings::Presumed { until }, false) if until < now && !is_new => (Settings::Live, false),
            (Settings::Live, false) if !is_new => (Settings::Live, false),
            (_, false) => (Settings::RollingOut, false),
        };
        let is_monitoring = policy.is_monitoring();
        let install = policy.install().map(|id| Install { id, webhook: policy.webhook, is_monitoring });
        self.by_name.insert(name.to_owned(), Policy { install, generation, served, settings });
        has_gone_live
    }

    /// Whether a rollout has just been awaited in vain, so that everything is to be swept.
    pub fn has_missed_rollout(&mut self, now: Instant) -> bool {
        let mut has_missed = false;
        for policy in self.by_name.values_mut() {
            if let Settings::Changed { sweep_anyway } = &mut policy.settings {
                has_missed |= sweep_anyway.take_if(|at| *at <= now).is_some();
            }
        }
        has_missed
    }

    pub fn is_rolling_out(&self) -> bool {
        let mut settings = self.by_name.values().map(|policy| policy.settings);
        settings
            .any(|state| matches!(state, Settings::RollingOut | Settings::Changed { sweep_anyway: Some(_) }))
    }

    pub fn installs(&self) -> impl Iterator<Item = &Install> + Clone {
        self.by_name.values().filter_map(|policy| policy.install.as_ref())
    }

    /// Says of each install on the object whether it will act on its annotations.
    pub fn classify(&self, request: Request<'_>, object: &mut Object, now: WallTime) {
        for state in &mut object.installs {
            let is_stale = !state.has_baseline && state.due.is_some_and(|due| now - due > GONE_AFTER);
            let mut known = self.installs().filter(|install| install.id == state.id);
            let is_known = known.clone().next().is_some();
            state.status = match (known.find(|install| install.webhook.takes(request)), object.controller) {
                (Some(install), _) if install.is_monitoring => InstallStatus::Monitoring,
                (None, Some(Controller::CopiesAnnotations)) => InstallStatus::Copied,
                (None, Some(Controller::Other)) if is_known => InstallStatus::Copied,
                (None, _) if is_stale && !self.by_name.is_empty() => InstallStatus::Gone,
                _ => InstallStatus::Active,
            };
        }
    }
}

#[cfg(test)]
mod tests;
