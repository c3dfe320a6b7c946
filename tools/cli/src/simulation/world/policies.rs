//! The policies, by what a command can do with them.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use wherewhen_shared::schedule::Zone;

use crate::input::documents::Document;
use crate::input::live::Live;
use crate::input::policies::{self, AdmissionPolicy};

#[derive(Default)]
pub struct Policies {
    pub enforced: Vec<AdmissionPolicy>,
    /// These no longer say that they are in monitor mode, so that they can be run as if they were enforced.
    pub monitored: Vec<AdmissionPolicy>,
    pub invalid: Vec<AdmissionPolicy>,
    pub gaps: BTreeSet<String>,
}

impl Policies {
    /// Whoever names a policy with `-p` wants to see what it does, even if it is in monitor mode.
    pub fn named(documents: &[Document], notes: &mut dyn Write) -> Result<Self> {
        let named = policies::simplified(policies::recognise(documents, notes)?)?;
        AdmissionPolicy::require_valid(&named)?;
        Ok(Self { enforced: named.into_iter().filter(decides).map(enforcing).collect(), ..Self::default() })
    }

    pub fn installed(live: Option<&Live>, files: &[Document]) -> Self {
        let mut sorted = Self::default();
        match policies::installed(live, files).and_then(policies::simplified) {
            Ok(installed) => installed.into_iter().for_each(|policy| sorted.add(policy)),
            Err(why) => {
                sorted.gaps.insert(format!(
                    "{why:#}. Without the policies, this is only what the objects' own records tell: not where a rule is written, until when a value holds, or what comes next. -p gives them from files"
                ));
            }
        }
        sorted
    }

    fn add(&mut self, policy: AdmissionPolicy) {
        match policy.reads() {
            Err(faults) => {
                self.gaps.insert(format!(
                    "policy {} cannot be run, so its objects are shown as their own records tell. Its settings are not valid: {}",
                    policy.name,
                    policy.describe(&faults).join("; ")
                ));
                self.invalid.push(policy);
            }
            Ok(_) if !decides(&policy) => {}
            Ok(_) if policy.is_monitoring() => self.monitored.push(enforcing(policy)),
            Ok(_) => self.enforced.push(policy),
        }
    }

    /// The zone of all the schedules, or else UTC.
    pub fn shared_zone(&self) -> &'static str {
        let policies = if self.enforced.is_empty() { &self.monitored } else { &self.enforced };
        let entries =
            policies.iter().flat_map(|policy| (policy.known.timetable)(policy.settings(), &[]).entries);
        let mut zones: BTreeSet<_> = entries.map(|entry| entry.schedule.zone().name()).collect();
        if zones.is_empty() {
            let defaults =
                policies.iter().filter_map(|policy| policy.settings().get("defaultTimeZone").as_str());
            zones.extend(defaults.filter_map(|name| Some(Zone::named(name).ok()?.name())));
        }
        zones.pop_first().filter(|_| zones.is_empty()).unwrap_or("UTC")
    }
}

/// A verifying policy changes nothing, and only repeats what another policy has decided.
fn decides(policy: &AdmissionPolicy) -> bool {
    policy.settings().get("mode").as_str() != Some("verify")
}

fn enforcing(mut policy: AdmissionPolicy) -> AdmissionPolicy {
    policy.manifest.spec.mode = None;
    policy
}
