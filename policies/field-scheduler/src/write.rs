//! From the fields' final values to edits of the object. A map that the policy has made goes with its last member.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::Draft;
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
    let mut set = |path: &[Step<'_>], value: Option<Value>| match object.locate(path) {
        Some(keys) => edits.set(&keys.iter().map(Cow::as_ref).collect::<Vec<_>>(), value),
        None => Ok(()),
    };
    for outcome in outcomes.iter().filter(|outcome| outcome.is_changed) {
        set(&outcome.field.path, outcome.value.clone())?;
    }
    for map in emptied_maps(outcomes, draft, object) {
        set(map, None)?;
    }
    for outcome in outcomes.iter().filter(|outcome| outcome.is_overridden && outcome.value.is_some()) {
        for map in enclosing(&outcome.field.path) {
            let is_new = object.find(map).is_null();
            if is_new || !draft.records().is_empty() && draft.records().has_created(&path::id(map)) {
                draft.record_created(path::id(map));
            }
        }
    }
    Ok(())
}

/// The maps that the policy once made, and in which nothing is left.
fn emptied_maps<'s, 'a>(
    outcomes: &[Outcome<'s, 'a>],
    draft: &Draft,
    object: Json<'a>,
) -> Vec<&'s [Step<'a>]> {
    if draft.records().is_empty() {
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
            && draft.records().has_created(&id)
            && !in_use.contains(&id)
            && matches!(map.last(), Some(Step::Key(_)))
            && object.find(map).is_object()
            && object.find(map).members().all(is_gone);
        is_emptied && gone.insert(id)
    });
    innermost_first
}
