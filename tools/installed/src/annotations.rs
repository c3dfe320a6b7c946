//! What the linked policies have left on an object.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use wherewhen_linked::Known;
use wherewhen_shared::contract::{Condition, Record, RecordSpec};
use wherewhen_shared::text::keys;

/// One install of a policy that keeps records.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstallId {
    pub policy: &'static str,
    /// Empty for the install that has none.
    pub instance: Box<str>,
}

impl InstallId {
    pub fn spec(&self) -> Option<RecordSpec> {
        Known::named(self.policy)?.records
    }

    pub fn is_timed(&self) -> bool {
        self.spec().is_some_and(|spec| spec.is_timed())
    }
}

impl fmt::Display for InstallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&keys::for_instance(self.policy, &self.instance))
    }
}

/// The policy whose webhook runs last comes first.
fn specs() -> impl Iterator<Item = (&'static str, &'static RecordSpec)> {
    wherewhen_linked::all().rev().filter_map(|known| Some((known.linked.name, known.records.as_ref()?)))
}

/// A placement policy's list of rules is on pods, which it never changes again.
fn rules_key(spec: &RecordSpec) -> Option<&'static str> {
    spec.is_timed().then_some(spec.keys.rules)
}

fn instance_of<'k>(key: &'k str, spec: &RecordSpec) -> Option<&'k str> {
    let bases = [spec.keys.baseline, spec.keys.due].into_iter().chain(rules_key(spec));
    bases.filter_map(|base| keys::instance_of(key, base)).next()
}

/// Whether an object with this annotation has any [`InstallAnnotations`].
pub fn shows_an_install(key: &str) -> bool {
    specs().any(|(_, spec)| instance_of(key, spec).is_some())
}

pub fn is_due_time(key: &str) -> bool {
    specs().any(|(_, spec)| keys::instance_of(key, spec.keys.due).is_some())
}

/// Whether a policy keeps this annotation for its own use.
pub fn is_bookkeeping(key: &str) -> bool {
    let mut other_keys = specs().flat_map(|(_, spec)| spec.other_keys);
    shows_an_install(key) || other_keys.any(|base| keys::instance_of(key, base).is_some())
}

/// The object, as `Deployment/web`, after whose changes the one with these annotations must be sent again.
pub fn dependency<'a>(annotations: &BTreeMap<&str, &'a str>) -> Option<&'a str> {
    let mut bases = specs().filter_map(|(_, spec)| spec.dependency_key);
    bases.find_map(|base| {
        annotations.iter().find_map(|(key, value)| keys::instance_of(key, base).and(Some(*value)))
    })
}

/// One install's annotations, as they are written.
pub struct InstallAnnotations<'a> {
    pub id: InstallId,
    pub spec: &'static RecordSpec,
    pub baseline: Option<&'a str>,
    pub due: Option<&'a str>,
    /// The rules in force, between commas.
    pub rules: &'a str,
}

impl<'a> InstallAnnotations<'a> {
    /// Those of one policy are next to each other.
    pub fn all_in(annotations: &BTreeMap<&str, &'a str>) -> Vec<Self> {
        let mut found = Vec::new();
        for (policy, spec) in specs() {
            let instances: BTreeSet<_> =
                annotations.keys().filter_map(|key| instance_of(key, spec)).collect();
            for instance in instances {
                let get = |base| annotations.get(&*keys::for_instance(base, instance)).copied();
                found.push(Self {
                    id: InstallId { policy, instance: instance.into() },
                    spec,
                    baseline: get(spec.keys.baseline),
                    due: get(spec.keys.due),
                    rules: rules_key(spec).and_then(get).unwrap_or_default(),
                });
            }
        }
        found
    }

    pub fn rules_in_force(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rules.split(',').filter(|name| !name.is_empty())
    }

    /// `None` for a record that is damaged, or of a later release.
    pub fn record(&self) -> Option<Record> {
        self.baseline.filter(|text| !text.is_empty()).map_or(Some(Record::default()), Record::decode)
    }

    pub fn condition(&self) -> Condition {
        self.record().as_ref().map(self.spec.condition).unwrap_or_default()
    }
}
