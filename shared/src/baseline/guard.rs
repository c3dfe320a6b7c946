//! An install that only keeps records from being lost.
//!
//! A time policy fails open, so `kubectl rollout undo` could drop a sleeping workload's record unseen, and leave
//! it at 0 for good. The chart therefore runs the module once more, just before, as a webhook that fails closed.
//! Its `matchConditions` send it only the writes that lose a record and keep a value that the record is about.

use crate::admission::{Context, Decision};
use crate::contract::{Fields, Record, Schema};
use crate::fields;
use crate::json::Json;
use crate::kubernetes::request::annotation;
use crate::reading::Input;
use crate::text::Stop;
use crate::text::keys::RecordKeys;

pub const FIELDS: Fields = fields! {
    /// Applies no rule, and only puts back a record that a write has dropped. The chart sets this for its guard.
    "onlyKeepRecords": Schema::flag().defaults_to(false),
};

pub fn check(settings: Input<'_, '_>) {
    settings.get("onlyKeepRecords").flag();
}

pub fn is_guard(settings: Json<'_>) -> bool {
    settings.get("onlyKeepRecords").as_bool() == Some(true)
}

/// `not_rolled_back` is the id of a field that a rollback leaves as it is, while it brings an earlier record.
pub fn decide<'a>(
    keys: &RecordKeys,
    not_rolled_back: Option<&str>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let key = context.own_key(keys.baseline);
    let record_on = |object| Record::decode(annotation(object, &key)?);
    let mut decision = Decision::unchanged(context);
    let Some(stored) = context.request.old.and_then(record_on) else { return Ok(decision) };
    let kept = match record_on(context.request.object).filter(|sent| !sent.fields.is_empty()) {
        None => Some(stored),
        Some(sent) => not_rolled_back.and_then(|id| with_stored_entry(sent, stored, id)),
    };
    if let Some(record) = kept.filter(|kept| !kept.fields.is_empty()).and_then(|kept| kept.encode()) {
        decision.edits.annotate(&key, Some(&record))?;
        decision.reasons.push("kept the record of the owner's values".to_owned());
    }
    Ok(decision)
}

/// `None` if the record that was sent has that entry already, or a later one for the same value.
fn with_stored_entry(mut sent: Record, mut stored: Record, id: &str) -> Option<Record> {
    let entry = stored.fields.remove(id)?;
    if sent.fields.get(id).is_some_and(|own| own.wrote == entry.wrote && own.after >= entry.after) {
        return None;
    }
    sent.fields.insert(id.to_owned(), entry);
    sent.extras = stored.extras;
    Some(sent)
}
