//! The API server does not always store what a webhook wrote. It fills in defaults, and drops an empty value from
//! most built-in kinds. To take that for an edit would lose the owner's value.
//!
//! For example, a rule removes a NodePool's budgets, and the API server stores its default of 10%. The record then
//! has `removedIn: 8`, the generation of that write. The next request finds generation 8 in the stored object, so
//! nobody else has written, and notes the 10% under `defaults`. From then on, that value stands for "removed".

use serde_json::{Map, Value};
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Meaning, Records};
use wherewhen_shared::contract::Record;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::Request;

use crate::field::Field;
use crate::path;
use crate::write::Outcome;

const REMOVED_IN: &str = "removedIn";
const DEFAULTS: &str = "defaults";

#[derive(Default)]
pub struct StoredForms {
    removed_in: Option<u64>,
    /// By the field's name.
    defaults: Map<String, Value>,
}

fn value_of(field: &Field<'_>, object: Json<'_>) -> Result<Option<Value>, Stop> {
    let found = object.find(&field.path);
    if found.is_null() { Ok(None) } else { found.to_value().map(Some) }
}

impl StoredForms {
    pub fn read(fields: &[&Field<'_>], records: &Records, request: &Request<'_>) -> Result<Self, Stop> {
        let mut forms = Self::default();
        if records.is_empty() {
            return Ok(forms);
        }
        let removed_in = |record: &Record| record.extras.get(REMOVED_IN)?.as_u64();
        let latest =
            if records.of_object().fields.is_empty() { records.of_old_object() } else { records.of_object() };
        forms.removed_in = removed_in(latest);
        forms.defaults = latest.extras.get(DEFAULTS).and_then(Value::as_object).cloned().unwrap_or_default();

        let generations = request.old_generation().zip(removed_in(records.of_old_object()));
        let is_as_we_left_it = generations.is_some_and(|(stored, ours)| stored <= ours);
        let Some(stored) = request.old.filter(|_| is_as_we_left_it) else { return Ok(forms) };
        // A label or an annotation has no default, and changes without a new generation.
        for field in fields.iter().filter(|field| !path::is_in_metadata(&field.path)) {
            let entry = records.of_old_object().fields.get(field.name);
            if entry.is_some_and(|entry| entry.wrote.is_none())
                && let Some(default) = value_of(field, stored)?
            {
                forms.defaults.entry(field.name).or_insert(default);
            }
        }
        Ok(forms)
    }

    /// The request's value, or what we wrote if this is only the stored form of that.
    pub fn as_written(
        &self,
        field: &Field<'_>,
        records: &Records,
        request: &Request<'_>,
    ) -> Result<Option<Value>, Stop> {
        let sent = value_of(field, request.object)?;
        let entry =
            records.of_object().fields.get(field.name).or(records.of_old_object().fields.get(field.name));
        let Some(entry) = entry.filter(|entry| entry.wrote != sent) else { return Ok(sent) };
        // A restored backup has no stored object, and its record goes with its values.
        let is_edited =
            request.old.is_some_and(|old| !old.find(&field.path).same_as(request.object.find(&field.path)));
        let is_stored_form = match (&entry.wrote, &sent) {
            (None, sent) => self.defaults.get(field.name) == sent.as_ref(),
            (Some(wrote), None) => field.may_be_dropped_when_empty() && is_empty(wrote),
            (Some(wrote), Some(sent)) => {
                field.value_type.meaning() == Meaning::Json && is_completed_by(wrote, sent)
            }
        };
        Ok(if is_stored_form && !is_edited { entry.wrote.clone() } else { sent })
    }

    /// Keeps what is known of the fields that rules have removed.
    pub fn record(mut self, outcomes: &[Outcome<'_, '_>], draft: &mut Draft, request: &Request<'_>) {
        let is_removed = |outcome: &&Outcome<'_, '_>| outcome.is_overridden && outcome.value.is_none();
        let removed: Vec<_> = outcomes.iter().filter(is_removed).collect();
        self.defaults.retain(|name, _| removed.iter().any(|outcome| outcome.field.name == name));
        // To remove again what the stored object lacks makes no new generation.
        let was_stored = |field: &Field<'_>| request.old.is_none_or(|old| !old.find(&field.path).is_null());
        if removed.iter().any(|outcome| outcome.is_changed && was_stored(outcome.field)) {
            self.removed_in =
                Some(request.old_generation().map_or(1, |generation| generation.saturating_add(1)));
        }
        if let Some(generation) = self.removed_in.filter(|_| !removed.is_empty()) {
            draft.record_extra(REMOVED_IN, generation.into());
        }
        if !self.defaults.is_empty() {
            draft.record_extra(DEFAULTS, self.defaults.into());
        }
    }
}

/// What Go leaves out of an object.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}

/// Whether `stored` is `wrote` with further members in its maps, without the empty ones, and with its amounts respelled.
fn is_completed_by(wrote: &Value, stored: &Value) -> bool {
    match (wrote, stored) {
        (Value::Object(wrote), Value::Object(stored)) => wrote.iter().all(|(key, value)| {
            stored.get(key).map_or(is_empty(value), |stored| is_completed_by(value, stored))
        }),
        (Value::Array(wrote), Value::Array(stored)) => {
            wrote.len() == stored.len() && wrote.iter().zip(stored).all(|(a, b)| is_completed_by(a, b))
        }
        _ => Meaning::Quantity.same(Some(wrote), Some(stored)),
    }
}
