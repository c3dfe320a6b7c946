//! The fields that other installs of a time policy hold. Their records are read, and never changed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::meaning::Meaning;
use crate::admission::Context;
use crate::contract::{Entry, Record};
use crate::json::Json;
use crate::kubernetes::request::{Request, annotation, annotations_by_instance};
use crate::schedule::instant::parse_now;
use crate::text::keys::RecordKeys;

struct Override {
    instance: String,
    entry: Entry,
    /// Otherwise it is on the old object.
    is_on_object: bool,
    /// Whether its rule is still in force, and has yet to see this request.
    will_return: bool,
}

#[derive(Default)]
pub(super) struct OtherInstances {
    /// By the id of the place.
    overrides: BTreeMap<String, Vec<Override>>,
    /// The ids of the maps that they have made in the request's object.
    pub created: BTreeSet<String>,
}

impl OtherInstances {
    pub fn of<'a>(keys: &RecordKeys, now: i64, context: &Context<'a>) -> Self {
        let Request { object, old, .. } = context.request;
        let others = |object: Json<'a>, key: &str| -> BTreeMap<&'a str, &'a str> {
            annotations_by_instance(object, key)
                .filter(|(instance, _)| *instance != context.install.instance)
                .collect()
        };
        let mut found = Self::default();
        for (holder, is_old) in [(Some(object), false), (old, true)] {
            let Some(holder) = holder else { continue };
            let records = others(holder, keys.baseline);
            if records.is_empty() {
                continue;
            }
            let due_times = others(holder, keys.due);
            let in_force_now = others(object, keys.rules);
            // `kubectl replace` drops every annotation. If ours are still here, the other install has removed its
            // record itself, and will not write the field again.
            let was_replaced =
                [keys.rules, keys.due].iter().all(|key| annotation(object, &context.own_key(key)).is_none());
            for (instance, text) in records {
                let is_open =
                    due_times.get(instance).is_none_or(|due| parse_now(due).is_ok_and(|due| now < due));
                let was_dropped = was_replaced && !in_force_now.contains_key(instance);
                let record = Record::decode(text).unwrap_or_default();
                if !is_old {
                    found.created.extend(record.created);
                }
                for (id, entry) in record.fields {
                    let will_return = is_open && (!is_old || was_dropped);
                    let other =
                        Override { instance: instance.to_owned(), entry, is_on_object: !is_old, will_return };
                    found.overrides.entry(id).or_default().push(other);
                }
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.overrides.is_empty()
    }

    /// Forgets the overrides of this place that the stored object does not have, and says whether any is left.
    pub fn keep_stored(&mut self, id: &str) -> bool {
        let Some(holds) = self.overrides.get_mut(id) else { return false };
        let stored: BTreeSet<_> =
            holds.iter().filter(|other| !other.is_on_object).map(|other| other.instance.clone()).collect();
        holds.retain(|other| stored.contains(&other.instance));
        !holds.is_empty()
    }

    fn at(&self, id: &str) -> impl Iterator<Item = &Override> {
        self.overrides.get(id).into_iter().flatten()
    }

    /// The instance that holds the field, or is about to take it again.
    pub fn holder(
        &self,
        id: &str,
        meaning: Meaning,
        current: Option<&Value>,
        wanted: Option<&Value>,
    ) -> Option<&str> {
        let holds = |other: &&Override| {
            let wrote = other.entry.wrote.as_ref();
            meaning.same(current, wrote)
                || other.will_return && meaning.would_override(current, &other.entry)
                // It would take our value for its own, and give its owner's earlier one back.
                || other.is_on_object && meaning.same(wanted, wrote)
        };
        self.at(id).find(holds).map(|other| other.instance.as_str())
    }

    /// Whether the value is another install's by the record on this object, or on the old one.
    pub fn wrote(&self, id: &str, meaning: Meaning, current: Option<&Value>, on_old: bool) -> bool {
        let is_there = |other: &&Override| other.is_on_object != on_old;
        self.at(id).filter(is_there).any(|other| meaning.same(current, other.entry.wrote.as_ref()))
    }
}
