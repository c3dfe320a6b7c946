use std::collections::BTreeSet;

use serde_json::Value;

use super::record::{Entry, RULES, Record};
use super::rivals::Rivals;
use crate::admission::Context;
use crate::kubernetes::request::annotation;
use crate::text::keys::{self, TimeKeys};

/// The records that a request brings. What the object's own lacks is taken from the old object's.
#[derive(Default)]
pub struct Records {
    pub(super) annotation: Option<String>,
    pub(super) own: Record,
    pub(super) old: Record,
    pub(super) rivals: Rivals,
}

impl Records {
    /// This install's.
    pub fn of(key: &'static str, context: &Context<'_>) -> Self {
        Self::of_instance(key, context.install.instance, context)
    }

    /// This install's, with what other installs of a time policy hold at `now`.
    pub fn among_rivals(keys: &TimeKeys, now: i64, context: &Context<'_>) -> Self {
        Self { rivals: Rivals::of(keys, now, context), ..Self::of(keys.baseline, context) }
    }

    pub fn of_instance(key: &str, instance: &str, context: &Context<'_>) -> Self {
        let (key, request) = (keys::for_instance(key, instance), &context.request);
        let own = annotation(request.object, &key).filter(|text| !text.is_empty()).map(Record::decode);
        let old = request.old.and_then(|old| Record::decode(annotation(old, &key)?));
        if matches!((&own, &old), (Some(None), None)) && instance == context.install.instance {
            context.warn(format!(
                "{key} is unreadable and there is no earlier copy: the current values are now the owner's"
            ));
        }
        let (mut own, mut old) = (own.flatten().unwrap_or_default(), old.unwrap_or_default());
        // A generation that this object has not reached is from another's life, as in a restored backup.
        for entry in own.fields.values_mut().chain(old.fields.values_mut()) {
            entry.after.take_if(|after| Some(*after) > request.old_generation());
        }
        Self { annotation: Some(key.into_owned()), own, old, rivals: Rivals::default() }
    }

    /// The ids of the places that either record names.
    pub fn ids(&self) -> BTreeSet<String> {
        self.own.fields.keys().chain(self.old.fields.keys()).cloned().collect()
    }

    /// Whether the object's own record names this place.
    pub fn names(&self, id: &str) -> bool {
        self.own.fields.contains_key(id)
    }

    /// What [`Draft::record_rules`](super::Draft::record_rules) left in the object's own record.
    pub fn rules(&self) -> Option<&Value> {
        self.own.extras.get(RULES).filter(|rules| !rules.is_null())
    }

    /// The record that the request's object has.
    pub fn of_object(&self) -> RecordView<'_> {
        RecordView(&self.own)
    }

    /// The record that the stored object has.
    pub fn of_old_object(&self) -> RecordView<'_> {
        RecordView(&self.old)
    }

    /// One of the policy's own members of the old object's record, or else of the object's.
    pub fn extra(&self, key: &str) -> Option<&Value> {
        if self.old.fields.is_empty() { &self.own } else { &self.old }.extras.get(key)
    }

    /// For a field that the request cannot have changed, though it brings earlier records: it is
    /// whichever install's it was.
    pub fn keep_holder(&mut self, id: &str) {
        if self.rivals.keep_stored(id) && !self.old.fields.contains_key(id) {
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

/// One record, as it was read. An object with none has an empty one.
#[derive(Clone, Copy)]
pub struct RecordView<'r>(&'r Record);

impl<'r> RecordView<'r> {
    pub fn entry(self, id: &str) -> Option<&'r Entry> {
        self.0.fields.get(id)
    }

    /// A member that the policy has added with [`Draft::record_extra`](super::Draft::record_extra).
    pub fn extra(self, key: &str) -> Option<&'r Value> {
        self.0.extras.get(key)
    }

    /// When the workload was manually scaled, in Unix seconds.
    pub fn woken_at(self) -> Option<i64> {
        self.0.woken_at()
    }
}
