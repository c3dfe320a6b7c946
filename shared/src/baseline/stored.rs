//! What the policies have left on an object, for programs that only read it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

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
        let stored = Stored::decode(text)?;
        Some(Stored { is_asleep: stored.is_asleep && self.family == Family::Scaling, ..stored })
    }
}

#[derive(Default)]
pub struct Stored {
    pub fields: BTreeMap<String, Entry>,
    /// When it was woken by hand. Its `replicas` entry then does not give the present count.
    pub woken_at: Option<i64>,
    /// The field manager that scaled it then, if that is known.
    pub woken_by: Option<String>,
    pub is_asleep: bool,
}

impl Stored {
    /// The ids of the fields that put an object to sleep, where no count does.
    pub const SUSPEND: &'static str = "suspend";
    pub const PAUSED_REPLICAS: &'static str = "pausedReplicas";
    pub const ASLEEP: &'static str = "asleep";

    pub const WOKEN_BY: &'static str = "wokenBy";

    /// A record of scheduled-scaler. `None` for one that is damaged, or of a later release.
    pub fn decode(text: &str) -> Option<Self> {
        let record = Record::decode(text)?;
        let turns_off = |(id, entry): (&String, &Entry)| match id.as_str() {
            "replicas" => entry.wrote.as_ref().is_some_and(|count| count == 0),
            id => [Self::SUSPEND, Self::PAUSED_REPLICAS, Self::ASLEEP].contains(&id),
        };
        let woken_at = record.woken_at();
        Some(Self {
            woken_at,
            woken_by: record.extras.get(Self::WOKEN_BY).and_then(Value::as_str).map(str::to_owned),
            is_asleep: woken_at.is_none() && record.fields.iter().any(turns_off),
            fields: record.fields,
        })
    }
}
