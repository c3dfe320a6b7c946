//! Items that a release has offered. They have single policies' parts of a record in them, which those now keep.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::draft::Draft;
use super::meaning::Meaning;
use super::place::Place;
use super::records::Records;
use crate::admission::Context;
use crate::contract::{Entry, Family, Record};
use crate::text::keys::{self, TimeKeys};

const WOKEN_AT: &str = "wokenAt";
const RULES: &str = "rules";

fn woken_at(record: &Record) -> Option<i64> {
    record.extras.get(WOKEN_AT)?.as_i64()
}

#[doc(hidden)]
impl Records {
    pub fn among_rivals(keys: &TimeKeys, now: i64, context: &Context<'_>) -> Self {
        Self::beside_other_instances(keys, now, context)
    }

    pub fn rules(&self) -> Option<&Value> {
        self.own.extras.get(RULES).filter(|rules| !rules.is_null())
    }
}

#[doc(hidden)]
impl Draft {
    pub fn open(fields: Value, key: &'static str, context: &Context<'_>) -> Self {
        Records::of(key, context).into_draft(fields)
    }

    pub fn own_entry(&self, place: &Place) -> Option<&Entry> {
        self.records().own.fields.get(&place.id())
    }

    pub fn old_entry(&self, place: &Place) -> Option<&Entry> {
        self.records().old.fields.get(&place.id())
    }

    /// Records an entry without writing its field, unless the field has been overridden.
    pub fn keep_entry(&mut self, place: &Place, entry: Entry) {
        self.next.fields.entry(place.id()).or_insert(entry);
    }

    /// The object's entry, if the old object's record has none for this place.
    pub fn entry_new_since_old(&self, place: &Place) -> Option<&Entry> {
        if self.records().old.fields.contains_key(&place.id()) { None } else { self.own_entry(place) }
    }

    /// Dates the new entry for this place, unless its owner's value has a date already. Of two
    /// entries that both fit, the later one is taken back.
    pub fn date(&mut self, place: &Place, old_generation: Option<u64>) {
        let Some(entry) = self.next.fields.get(&place.id()) else { return };
        let earlier = self
            .entries(place)
            .max_by_key(|earlier| earlier.after)
            .filter(|earlier| earlier.was == entry.was);
        let after = earlier.map_or(old_generation, |earlier| earlier.after);
        self.next.fields.entry(place.id()).and_modify(|entry| entry.after = after);
    }

    /// Changes the owner's value itself, with no record.
    pub fn adjust(&mut self, place: &Place, value: Value, meaning: Meaning) {
        let spelled = self.respelled(place, Some(value), meaning);
        self.restore(place, spelled);
    }

    pub fn recorded(&self) -> BTreeSet<String> {
        self.records().ids()
    }

    pub fn has_record(&self) -> bool {
        !self.records().is_empty()
    }

    pub fn woken_at(&self) -> [Option<i64>; 2] {
        [woken_at(&self.records().own), woken_at(&self.records().old)]
    }

    pub fn record_waking(&mut self, at: i64) {
        self.record_extra(WOKEN_AT, at.into());
    }

    pub fn record_rules(&mut self, rules: Value) {
        self.keep_extra(RULES, rules);
    }
}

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
        let record = Record::decode(text)?;
        let woken_at = woken_at(&record);
        let fields = record.fields;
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
