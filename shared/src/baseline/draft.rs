//! The fields that a policy manages, on their way from the request to the response.

use std::cmp::Reverse;

use serde_json::Value;

use super::meaning::Meaning;
use super::place::Place;
use super::records::Records;
use crate::contract::{Entry, Record};
use crate::json::Edits;
use crate::text::Stop;
use crate::text::message::clip;

/// A working copy of the few fields that a policy manages, which remembers what the policy overrides.
pub struct Draft {
    records: Records,
    incoming: Value,
    fields: Value,
    pub(super) next: Record,
    is_kept_if_empty: bool,
}

impl Records {
    pub fn into_draft(self, fields: Value) -> Draft {
        Draft {
            records: self,
            incoming: fields.clone(),
            fields,
            next: Record::default(),
            is_kept_if_empty: false,
        }
    }
}

impl Draft {
    /// For an object that is changed once and for all, such as a Pod.
    pub fn without_record(fields: Value) -> Self {
        Records::default().into_draft(fields)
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

    pub fn records(&self) -> &Records {
        &self.records
    }

    /// Keeps a member of the policy's own in the record, for as long as that has entries.
    pub fn record_extra(&mut self, key: &str, value: Value) {
        self.next.extras.insert(key.to_owned(), value);
    }

    /// Likewise, even if the record has no entries.
    pub fn keep_extra(&mut self, key: &str, value: Value) {
        self.record_extra(key, value);
        self.is_kept_if_empty = true;
    }

    /// Notes that the policy has made the map with this id, where that map is not in the working copy.
    pub fn record_created(&mut self, id: String) {
        self.next.created.insert(id);
    }

    /// Gives the field its owner's value back, if it still holds what the policy wrote.
    pub fn take_back(&mut self, place: &Place, meaning: Meaning) -> bool {
        let holds = |entry: &&Entry| {
            entry.was.iter().all(|was| meaning.admits(was))
                && meaning.same(self.get(place), entry.wrote.as_ref())
        };
        let latest = self.entries(place).filter(holds).min_by_key(|entry| Reverse(entry.after));
        let Some(was) = latest.map(|entry| entry.was.clone()) else { return false };
        if self.is_another_installs(place, meaning) {
            return false;
        }
        self.restore(place, was);
        true
    }

    /// Where two installs' entries both account for a value, the better attested stands: one on both
    /// objects, then one on the new object, then one on the old.
    pub fn is_another_installs(&self, place: &Place, meaning: Meaning) -> bool {
        let Records { own, old, others, .. } = &self.records;
        if others.is_empty() {
            return false;
        }
        let id = place.id();
        let current = self.get(place);
        let fits = |record: &Record| {
            record.fields.get(&id).is_some_and(|entry| meaning.same(current, entry.wrote.as_ref()))
        };
        let [is_on_object, is_on_old] =
            [false, true].map(|on_old| others.wrote(&id, meaning, current, on_old));
        is_on_object && (!fits(own) || is_on_old && !fits(old))
    }

    /// The instance of another install that holds the field.
    pub fn holder(&self, place: &Place, meaning: Meaning, wanted: Option<&Value>) -> Option<&str> {
        let others = &self.records.others;
        if others.is_empty() { None } else { others.holder(&place.id(), meaning, self.get(place), wanted) }
    }

    /// Whether the policy has overridden anything so far.
    pub fn has_overrides(&self) -> bool {
        !self.next.fields.is_empty()
    }

    /// Whether it has overridden this field.
    pub fn overrides(&self, place: &Place) -> bool {
        self.next.fields.contains_key(&place.id())
    }

    /// The working copy.
    pub fn fields(&self) -> &Value {
        &self.fields
    }

    /// Goes on from other values, as after a change to what lies beneath this install's.
    pub fn rebase(&mut self, fields: Value) {
        self.fields = fields;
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
        self.records.has_created(&id) || self.next.created.contains(&id)
    }

    /// Overrides the owner's value, and any earlier override. A value that makes no sense there could
    /// not be given back, so it stays, for the API server to refuse.
    pub fn write(&mut self, place: &Place, value: Option<Value>, meaning: Meaning) -> Result<(), Stop> {
        if !self.next.fields.is_empty()
            && let Some(earlier) = self.next.fields.remove(&place.id())
        {
            self.restore(place, earlier.was);
        }
        let current = self.get(place);
        if meaning.same(current, value.as_ref()) || current.is_some_and(|current| !meaning.admits(current)) {
            return Ok(());
        }
        let entry = Entry { was: self.get(place).cloned(), wrote: value.clone(), after: None };
        let spelled = self.respelled(place, value, meaning);
        self.write_recording(place, spelled, entry)
    }

    /// The request's spelling of the value if it has one, so that a respelling is no change.
    pub(super) fn respelled(&self, place: &Place, value: Option<Value>, meaning: Meaning) -> Option<Value> {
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
        if let Some(key) = &self.records.annotation {
            let record =
                if self.has_overrides() || self.is_kept_if_empty { self.next.encode() } else { None };
            // Before the policy spends anything on putting so many fields back.
            Edits::fit_annotations(record.as_ref().map_or(0, String::len), 0)?;
            edits.annotate(key, record.as_deref())?;
        }
        Ok(self.fields)
    }
}
