//! The fields that other installs of a time policy hold. Their records are read, and never changed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::meaning::Meaning;
use super::record::{Entry, Record};
use crate::admission::Context;
use crate::json::Json;
use crate::kubernetes::request::{annotation, annotations_by_instance};
use crate::schedule::instant::parse_now;
use crate::text::keys::TimeKeys;

struct Hold {
    instance: String,
    entry: Entry,
    /// Otherwise it is on the old object.
    is_on_object: bool,
    /// Whether its rule is still in force, and has yet to see this request.
    will_return: bool,
}

/// By the id of the place.
#[derive(Default)]
pub(super) struct Rivals(BTreeMap<String, Vec<Hold>>);

impl Rivals {
    pub fn of<'a>(keys: &TimeKeys, now: i64, context: &Context<'a>) -> Self {
        let (object, old) = (context.request.object, context.request.old);
        let others = |object: Json<'a>, key: &str| -> BTreeMap<&'a str, &'a str> {
            annotations_by_instance(object, key)
                .filter(|(instance, _)| *instance != context.install.instance)
                .collect()
        };
        let mut rivals = Self::default();
        for (holder, is_old) in [(Some(object), false), (old, true)] {
            let Some(holder) = holder else { continue };
            let records = others(holder, keys.baseline);
            if records.is_empty() {
                continue;
            }
            let (due_times, in_force_now) = (others(holder, keys.due), others(object, keys.rules));
            // Where our own stamps have come through, a record that has not was given up, not dropped.
            let was_replaced =
                [keys.rules, keys.due].iter().all(|key| annotation(object, &context.own_key(key)).is_none());
            for (instance, text) in records {
                let is_open =
                    due_times.get(instance).is_none_or(|due| parse_now(due).is_ok_and(|due| now < due));
                let was_dropped = was_replaced && !in_force_now.contains_key(instance);
                for (id, entry) in Record::decode(text).unwrap_or_default().fields {
                    let will_return = is_open && (!is_old || was_dropped);
                    let hold =
                        Hold { instance: instance.to_owned(), entry, is_on_object: !is_old, will_return };
                    rivals.0.entry(id).or_default().push(hold);
                }
            }
        }
        rivals
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Forgets the holds on this place that the stored object does not have, and says whether any is left.
    pub fn keep_stored(&mut self, id: &str) -> bool {
        let Some(holds) = self.0.get_mut(id) else { return false };
        let stored: BTreeSet<_> =
            holds.iter().filter(|hold| !hold.is_on_object).map(|hold| hold.instance.clone()).collect();
        holds.retain(|hold| stored.contains(&hold.instance));
        !holds.is_empty()
    }

    fn at(&self, id: &str) -> impl Iterator<Item = &Hold> {
        self.0.get(id).into_iter().flatten()
    }

    /// The instance that holds the field, or is about to take it again.
    pub fn holder(
        &self,
        id: &str,
        meaning: Meaning,
        current: Option<&Value>,
        wanted: Option<&Value>,
    ) -> Option<&str> {
        let holds = |hold: &&Hold| {
            let wrote = hold.entry.wrote.as_ref();
            meaning.same(current, wrote)
                || hold.will_return && meaning.would_override(current, &hold.entry)
                // It would take our value for its own, and give its owner's earlier one back.
                || hold.is_on_object && meaning.same(wanted, wrote)
        };
        self.at(id).find(holds).map(|hold| hold.instance.as_str())
    }

    /// Whether the value is another install's by the record on this object, or on the old one.
    pub fn wrote(&self, id: &str, meaning: Meaning, current: Option<&Value>, on_old: bool) -> bool {
        let is_there = |hold: &&Hold| hold.is_on_object != on_old;
        self.at(id).filter(is_there).any(|hold| meaning.same(current, hold.entry.wrote.as_ref()))
    }
}
