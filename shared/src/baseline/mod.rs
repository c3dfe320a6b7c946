//! Changes that can be taken back. Each request goes: take back, apply, record.

mod place;
mod record;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;

pub use place::Place;
pub use record::Entry;
use record::Record;

use crate::Stop;
use crate::context::Context;
use crate::json::Edits;
use crate::message::clip;
use crate::quantity::Quantity;
use crate::request::annotation;

/// What a field holds, which decides what may be restored into it and when two values are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Text,
    Count,
    /// The API server respells `1.5Gi` as `1536Mi`.
    Quantity,
}

impl Meaning {
    fn admits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Count => value.as_u64().is_some_and(|count| i32::try_from(count).is_ok()),
            Self::Quantity => Quantity::from_value(value).is_some(),
        }
    }

    fn same(self, a: Option<&Value>, b: Option<&Value>) -> bool {
        let amount = |value: Option<&Value>| value.and_then(Quantity::from_value);
        a == b || self == Self::Quantity && amount(a).is_some_and(|a| Some(a) == amount(b))
    }
}

/// The records that a request brings. What the object's own lacks is taken from the old object's.
#[derive(Default)]
pub struct Records {
    annotation: Option<&'static str>,
    own: Record,
    old: Record,
}

impl Records {
    pub fn of(key: &'static str, context: &Context<'_>) -> Self {
        let own = annotation(context.request.object, key).filter(|text| !text.is_empty()).map(Record::decode);
        let old = context.request.old.and_then(|old| Record::decode(annotation(old, key)?));
        if matches!((&own, &old), (Some(None), None)) {
            context.warn(format!(
                "{key} is unreadable and there is no earlier copy: the current values are now the owner's"
            ));
        }
        Self { annotation: Some(key), own: own.flatten().unwrap_or_default(), old: old.unwrap_or_default() }
    }

    /// The ids of the places that either record names.
    pub fn ids(&self) -> BTreeSet<String> {
        self.own.fields.keys().chain(self.old.fields.keys()).cloned().collect()
    }

    pub fn into_draft(self, fields: Value) -> Draft {
        Draft { records: self, incoming: fields.clone(), fields, next: Record::default() }
    }
}

/// A working copy of the few fields that a policy manages, which remembers what the policy overrides.
pub struct Draft {
    records: Records,
    incoming: Value,
    fields: Value,
    next: Record,
}

impl Draft {
    /// For an object that is changed once and for all, such as a Pod.
    pub fn without_record(fields: Value) -> Self {
        Records::default().into_draft(fields)
    }

    pub fn open(fields: Value, key: &'static str, context: &Context<'_>) -> Self {
        Records::of(key, context).into_draft(fields)
    }

    pub fn recorded(&self) -> BTreeSet<String> {
        self.records.ids()
    }

    pub fn has_record(&self) -> bool {
        !(self.records.own.fields.is_empty() && self.records.old.fields.is_empty())
    }

    pub fn get(&self, place: &Place) -> Option<&Value> {
        place.get(&self.fields)
    }

    /// The value as the request has it.
    pub fn incoming(&self, place: &Place) -> Option<&Value> {
        place.get(&self.incoming)
    }

    /// The object's own entry, then the old object's.
    pub fn entries(&self, place: &Place) -> impl Iterator<Item = &Entry> + use<'_> {
        let id = place.id();
        [self.records.own.fields.get(&id), self.records.old.fields.get(&id)].into_iter().flatten()
    }

    pub fn own_entry(&self, place: &Place) -> Option<&Entry> {
        self.records.own.fields.get(&place.id())
    }

    /// The object's entry, if the old object's record has none for this place.
    pub fn entry_new_since_old(&self, place: &Place) -> Option<&Entry> {
        self.own_entry(place).filter(|_| !self.records.old.fields.contains_key(&place.id()))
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

    /// Gives the field its owner's value back, if it still holds what the policy wrote.
    pub fn take_back(&mut self, place: &Place, meaning: Meaning) -> bool {
        let holds = |entry: &&Entry| {
            entry.was.iter().all(|was| meaning.admits(was))
                && meaning.same(self.get(place), entry.wrote.as_ref())
        };
        let latest = self.entries(place).filter(holds).min_by_key(|entry| Reverse(entry.after));
        let Some(was) = latest.map(|entry| entry.was.clone()) else { return false };
        self.restore(place, was);
        true
    }

    /// Sets the owner's value, and drops what the policy created around the field if that is now empty.
    pub fn restore(&mut self, place: &Place, value: Option<Value>) {
        if let Some(value) = value {
            place.set(&mut self.fields, value);
            return;
        }
        place.remove(&mut self.fields);
        for ancestor in place.ancestors() {
            if ancestor.is_hollow(&self.fields) && self.was_created(&ancestor) {
                ancestor.remove(&mut self.fields);
            }
        }
    }

    fn was_created(&self, place: &Place) -> bool {
        let id = place.id();
        self.records.own.created.contains(&id) || self.records.old.created.contains(&id)
    }

    /// Overrides the owner's value. A field is written at most once in a request. A value that makes
    /// no sense there could not be given back, so it stays, for the API server to refuse.
    pub fn write(&mut self, place: &Place, value: Option<Value>, meaning: Meaning) -> Result<(), Stop> {
        let current = self.get(place);
        if meaning.same(current, value.as_ref()) || current.is_some_and(|current| !meaning.admits(current)) {
            return Ok(());
        }
        let entry = Entry { was: self.get(place).cloned(), wrote: value.clone(), after: None };
        let spelled = self.respelled(place, value, meaning);
        self.write_recording(place, spelled, entry)
    }

    /// Changes the owner's value itself, with no record.
    pub fn adjust(&mut self, place: &Place, value: Value, meaning: Meaning) {
        let spelled = self.respelled(place, Some(value), meaning);
        self.restore(place, spelled);
    }

    /// The request's spelling of the value if it has one, so that a respelling is no change.
    fn respelled(&self, place: &Place, value: Option<Value>, meaning: Meaning) -> Option<Value> {
        let incoming = self.incoming(place);
        if meaning.same(incoming, value.as_ref()) { incoming.cloned() } else { value }
    }

    /// [`Self::write`] for lists, whose entries the policy makes and reads itself.
    pub fn write_recording(&mut self, place: &Place, value: Option<Value>, entry: Entry) -> Result<(), Stop> {
        if self.records.annotation.is_some() {
            self.next.fields.insert(place.id(), entry);
            let created = place.ancestors().filter(|ancestor| ancestor.get(&self.fields).is_none());
            self.next.created.extend(created.map(|ancestor| ancestor.id()));
        }
        match value.map(|value| place.set(&mut self.fields, value)) {
            Some(false) => {
                return Err(Stop::reject(format!(
                    "cannot write `{}`: what encloses it has the wrong type",
                    clip(&place.id())
                )));
            }
            Some(true) => {}
            None => place.remove(&mut self.fields),
        }
        Ok(())
    }

    /// Writes the record, or removes an empty one, and gives the fields for the policy to put back.
    pub fn finish(self, edits: &mut Edits<'_>) -> Result<Value, Stop> {
        if let Some(key) = self.records.annotation {
            edits.annotate(key, self.next.encode().as_deref())?;
        }
        Ok(self.fields)
    }
}
