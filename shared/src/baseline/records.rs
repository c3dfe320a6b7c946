use std::collections::BTreeSet;

use serde_json::Value;

use super::other_instances::OtherInstances;
use crate::admission::Context;
use crate::contract::Record;
use crate::kubernetes::request::annotation;
use crate::text::keys::{self, RecordKeys};

/// The records that a request brings. What the object's own lacks is taken from the old object's.
#[derive(Default)]
pub struct Records {
    pub(super) annotation: Option<String>,
    pub(super) own: Record,
    pub(super) old: Record,
    pub(super) others: OtherInstances,
}

impl Records {
    /// This install's.
    pub fn of(key: &'static str, context: &Context<'_>) -> Self {
        Self::of_instance(key, context.install.instance, context)
    }

    /// This install's, with what other installs of a time policy hold at `now`.
    pub fn beside_other_instances(keys: &RecordKeys, now: i64, context: &Context<'_>) -> Self {
        Self { others: OtherInstances::of(keys, now, context), ..Self::of(keys.baseline, context) }
    }

    pub fn of_instance(key: &str, instance: &str, context: &Context<'_>) -> Self {
        let key = keys::for_instance(key, instance);
        let request = &context.request;
        let own = annotation(request.object, &key).filter(|text| !text.is_empty()).map(Record::decode);
        let old = request.old.and_then(|old| Record::decode(annotation(old, &key)?));
        if matches!((&own, &old), (Some(None), None)) && instance == context.install.instance {
            context.warn(format!(
                "{key} is unreadable and there is no earlier copy: the current values are now the owner's"
            ));
        }
        let mut own = own.flatten().unwrap_or_default();
        let mut old = old.unwrap_or_default();
        // A generation that this object has not reached is from another's life, as in a restored backup.
        for entry in own.fields.values_mut().chain(old.fields.values_mut()) {
            entry.after.take_if(|after| Some(*after) > request.old_generation());
        }
        Self { annotation: Some(key.into_owned()), own, old, others: OtherInstances::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.own.fields.is_empty() && self.old.fields.is_empty()
    }

    /// The ids of the places that either record names.
    pub fn ids(&self) -> BTreeSet<String> {
        self.own.fields.keys().chain(self.old.fields.keys()).cloned().collect()
    }

    /// Whether the object's own record names this place.
    pub fn names(&self, id: &str) -> bool {
        self.own.fields.contains_key(id)
    }

    /// Whether either record says that the policy made the map or list with this id.
    pub fn has_created(&self, id: &str) -> bool {
        self.own.created.contains(id) || self.old.created.contains(id)
    }

    /// The ids of the maps and lists that the policy has made, by the object's own record.
    pub fn created_in_object(&self) -> &BTreeSet<String> {
        &self.own.created
    }

    /// Whether another install's record on the object says that it made the map with this id.
    pub fn another_has_created(&self, id: &str) -> bool {
        self.others.created.contains(id)
    }

    /// For a field that a rollback leaves as it is, while it brings an earlier record: only the stored one counts.
    pub fn ignore_rolled_back(&mut self, id: &str) {
        self.own.fields.remove(id);
        self.others.keep_stored(id);
    }

    /// The record that the request's object has.
    pub fn of_object(&self) -> &Record {
        &self.own
    }

    /// The record that the stored object has.
    pub fn of_old_object(&self) -> &Record {
        &self.old
    }

    /// One of the policy's own members of the old object's record, or else of the object's.
    pub fn extra(&self, key: &str) -> Option<&Value> {
        if self.old.fields.is_empty() { &self.own } else { &self.old }.extras.get(key)
    }

    /// For a field that the request cannot have changed, though it brings earlier records: it is
    /// whichever install's it was.
    pub fn keep_holder(&mut self, id: &str) {
        if self.others.keep_stored(id) && !self.old.fields.contains_key(id) {
            self.own.fields.remove(id);
        }
    }

    /// For when the values that the old object's record names are known to be gone.
    pub fn without_old(self) -> Self {
        Self { old: Record::default(), ..self }
    }

    /// Likewise, for the object's own record.
    pub fn without_own(self) -> Self {
        Self { own: Record::default(), ..self }
    }
}
