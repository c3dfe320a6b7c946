//! From the fields' final values to edits of the object. A map that the policy has made goes with its last member.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Records};
use wherewhen_shared::json::{Edits, Json, Step};

use crate::field::Field;
use crate::path;

pub struct Outcome<'s, 'a> {
    pub field: &'s Field<'a>,
    pub value: Option<Value>,
    /// Whether the request has another value.
    pub is_changed: bool,
    /// Whether the record has an entry for it.
    pub is_overridden: bool,
    /// Whether the request brought a value that a rule has written.
    pub was_held: bool,
}

/// The maps around a field, each as its path. The annotations hold our record, and so are not among them.
fn enclosing<'p, 'a>(path: &'p [Step<'a>]) -> impl Iterator<Item = &'p [Step<'a>]> {
    let prefixes = (1..path.len()).filter_map(|length| path.get(..length));
    prefixes.filter(|prefix| !matches!(prefix, [Step::Key("metadata"), Step::Key("annotations")]))
}

pub fn apply<'a>(
    outcomes: &[Outcome<'_, 'a>],
    draft: &mut Draft,
    edits: &mut Edits<'a>,
    object: Json<'a>,
) -> Result<(), Stop> {
    let mut set = |path: &[Step<'_>], value: Option<Value>| match path::locate(path, object) {
        Some(keys) => edits.set(&keys.iter().map(Cow::as_ref).collect::<Vec<_>>(), value),
        None => Ok(()),
    };
    let made = maps_made_earlier(outcomes, draft.records());
    for outcome in outcomes.iter().filter(|outcome| outcome.is_changed) {
        set(&outcome.field.path, outcome.value.clone())?;
    }
    for map in emptied_maps(outcomes, &made, object) {
        set(map, None)?;
    }
    for outcome in outcomes.iter().filter(|outcome| outcome.is_overridden && outcome.value.is_some()) {
        for map in enclosing(&outcome.field.path) {
            let id = path::id(map);
            // Whichever instance leaves a map last must remove it.
            if object.find(map).is_null() || made.contains(&id) || draft.records().another_has_created(&id) {
                draft.record_created(id);
            }
        }
    }
    Ok(())
}

/// A write that brings a map with neither our record nor our value in it has made that map its owner's.
fn maps_made_earlier(outcomes: &[Outcome<'_, '_>], records: &Records) -> BTreeSet<String> {
    if !records.of_object().fields.is_empty() {
        return records.created_in_object().clone();
    }
    let held = outcomes.iter().filter(|outcome| outcome.was_held);
    let around_held = held.flat_map(|outcome| enclosing(&outcome.field.path)).map(path::id);
    around_held.filter(|id| records.has_created(id)).collect()
}

/// Those of the maps that the policy has made in which nothing is left.
fn emptied_maps<'s, 'a>(
    outcomes: &[Outcome<'s, 'a>],
    made: &BTreeSet<String>,
    object: Json<'a>,
) -> Vec<&'s [Step<'a>]> {
    if made.is_empty() {
        return Vec::new();
    }
    let (present, absent): (Vec<_>, Vec<_>) = outcomes.iter().partition(|outcome| outcome.value.is_some());
    let maps_around = |outcomes: &[&Outcome<'s, 'a>]| -> Vec<&'s [Step<'a>]> {
        outcomes.iter().flat_map(|outcome| enclosing(&outcome.field.path)).collect()
    };
    let in_use: BTreeSet<_> = maps_around(&present).into_iter().map(path::id).collect();
    let mut gone: BTreeSet<_> = absent.iter().map(|outcome| path::id(&outcome.field.path)).collect();

    let mut innermost_first = maps_around(&absent);
    innermost_first.sort_by_key(|map| Reverse(map.len()));
    let mut seen = BTreeSet::new();
    innermost_first.retain(|map| {
        let id = path::id(map);
        let is_gone =
            |(key, _): (&'a str, _)| gone.contains(&path::id(&[map, &[Step::Key(key)][..]].concat()));
        let is_emptied = seen.insert(id.clone())
            && made.contains(&id)
            && !in_use.contains(&id)
            && matches!(map.last(), Some(Step::Key(_)))
            && object.find(map).is_object()
            && object.find(map).members().all(is_gone);
        is_emptied && gone.insert(id)
    });
    innermost_first
}
