//! What the policies have left on an object, for programs that only read it.

use std::collections::{BTreeMap, BTreeSet};

use super::record::{Entry, Record};
use crate::contract::Family;
use crate::text::keys;

/// One install's annotations, as they are written.
pub struct Marks<'a> {
    pub family: Family,
    /// Empty for the install that has none.
    pub instance: &'a str,
    pub baseline: Option<&'a str>,
    pub due: Option<&'a str>,
    /// The rules in force, between commas.
    pub rules: &'a str,
}

impl<'a> Marks<'a> {
    pub fn all_in(annotations: &BTreeMap<&'a str, &'a str>) -> Vec<Self> {
        let mut marks = Vec::new();
        for family in Family::ALL {
            let instances: BTreeSet<_> =
                annotations.keys().filter_map(|key| family.instance_of(key)).collect();
            for instance in instances {
                let [baseline, due, rules] = [Some(family.baseline()), Some(family.due()), family.rules()]
                    .map(|base| annotations.get(&*keys::for_instance(base?, instance)).copied());
                marks.push(Self { family, instance, baseline, due, rules: rules.unwrap_or_default() });
            }
        }
        marks
    }

    /// `None` for a record that is damaged, or of a later release.
    pub fn stored(&self) -> Option<Stored> {
        let Some(text) = self.baseline.filter(|text| !text.is_empty()) else {
            return Some(Stored::default());
        };
        let Record { fields, woken_at, .. } = Record::decode(text)?;
        let turns_off = |(id, entry): (&String, &Entry)| match id.as_str() {
            "replicas" => entry.wrote.as_ref().is_some_and(|count| count == 0),
            id => id == Stored::SUSPEND || id == Stored::PAUSED_REPLICAS,
        };
        let is_asleep = self.family == Family::Scaling && woken_at.is_none() && fields.iter().any(turns_off);
        Some(Stored { fields, woken_at, is_asleep })
    }
}

#[derive(Default)]
pub struct Stored {
    pub fields: BTreeMap<String, Entry>,
    /// When it was woken by hand. Its `replicas` entry then does not give the present count.
    pub woken_at: Option<i64>,
    pub is_asleep: bool,
}

impl Stored {
    /// The ids of the fields that put an object to sleep, where no count does.
    pub const SUSPEND: &'static str = "suspend";
    pub const PAUSED_REPLICAS: &'static str = "pausedReplicas";
}
