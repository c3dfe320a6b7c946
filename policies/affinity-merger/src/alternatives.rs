//! The baseline of a list of alternatives that we narrow by adding parts to each: a pod's node
//! selector terms, or a DataProtectionApplication's `loadAffinity`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Entry, Place};

/// A record can be forged, so what it may unfold to is bounded. Neither bound limits a real one.
const MOST_ALTERNATIVES: usize = 1024;
const MOST_UNFOLDED_BYTES: usize = 4 << 20;

pub trait Form {
    fn parts(alternative: &Value) -> Vec<Value>;
    fn add(alternative: &mut Value, part: &Value);
    fn strip(alternative: &mut Value, is_ours: impl Fn(&Value) -> bool);
}

/// How our list follows from the owner's. It is the record's `wrote`, so its format is fixed.
#[derive(Default, Deserialize, Serialize)]
pub struct Narrowing {
    parts: Vec<Value>,
    terms: Vec<Derived>,
    #[serde(skip)]
    known: BTreeMap<String, usize>,
}

#[derive(Deserialize, Serialize)]
struct Derived {
    /// The owner's alternative that this one narrows. `None` if we made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    of: Option<usize>,
    /// Positions in `parts`.
    add: Vec<usize>,
}

impl Narrowing {
    pub fn push(&mut self, of: Option<usize>, parts: impl IntoIterator<Item = Value>) {
        let position = |part: Value| {
            *self.known.entry(part.to_string()).or_insert_with(|| {
                self.parts.push(part);
                self.parts.len() - 1
            })
        };
        let add = parts.into_iter().map(position).collect();
        self.terms.push(Derived { of, add });
    }

    fn added<'s>(&'s self, derived: &'s Derived) -> impl Iterator<Item = &'s Value> {
        derived.add.iter().filter_map(|position| self.parts.get(*position))
    }

    fn unfold<F: Form>(&self, owners: &[Value]) -> Vec<Value> {
        let build = |derived: &Derived| {
            let base = derived.of.and_then(|position| owners.get(position)).filter(|base| base.is_object());
            let mut alternative = base.cloned().unwrap_or_else(|| json!({}));
            self.added(derived).for_each(|part| F::add(&mut alternative, part));
            alternative
        };
        self.terms.iter().map(build).collect()
    }

    fn is_bounded(&self, owners: &[Value]) -> bool {
        let sizes = |values: &[Value]| values.iter().map(|value| value.to_string().len()).collect::<Vec<_>>();
        let (bases, parts) = (sizes(owners), sizes(&self.parts));
        let copies = self.terms.iter().flat_map(|derived| {
            derived
                .of
                .iter()
                .filter_map(|of| bases.get(*of))
                .chain(derived.add.iter().filter_map(|part| parts.get(*part)))
        });
        self.terms.len() <= MOST_ALTERNATIVES
            && copies.fold(0_usize, |sum, size| sum.saturating_add(*size)) <= MOST_UNFOLDED_BYTES
    }

    /// Writes the narrowed list in place of the owner's.
    pub fn write<F: Form>(self, draft: &mut Draft, place: &Place) -> Result<(), Stop> {
        let was = draft.get(place).cloned();
        let written = Value::from(self.unfold::<F>(as_list(was.as_ref())));
        if Some(&written) == was.as_ref() {
            return Ok(());
        }
        draft.write_recording(place, Some(written), Entry { was, wrote: serde_json::to_value(self).ok() })
    }
}

pub fn as_list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Takes our parts out of the list, and keeps whatever the owner has done to it since.
pub fn take_back<F: Form>(draft: &mut Draft, place: &Place) {
    let current = as_list(draft.get(place));
    let readable = |entry: &Entry| {
        let narrowing = Narrowing::deserialize(entry.wrote.as_ref()?).ok()?;
        let owners = as_list(entry.was.as_ref());
        (entry.was.iter().all(Value::is_array) && narrowing.is_bounded(owners))
            .then(|| (narrowing.unfold::<F>(owners), narrowing, entry.was.clone()))
    };
    let mut records: Vec<_> = draft.entries(place).filter_map(readable).collect();
    records.sort_by_key(|(written, ..)| written != current);
    let restored = match records.into_iter().next() {
        Some((written, _, was)) if written == current => was,
        Some((written, narrowing, was)) if !current.is_empty() && current.len() <= MOST_ALTERNATIVES => {
            let list = untangle::<F>(current, &written, &narrowing, as_list(was.as_ref()));
            (!list.is_empty()).then(|| list.into())
        }
        _ => return,
    };
    draft.restore(place, restored);
}

/// The owner's list, from one that they edited after we wrote it.
fn untangle<F: Form>(
    current: &[Value],
    written: &[Value],
    narrowing: &Narrowing,
    owners: &[Value],
) -> Vec<Value> {
    let fingerprint =
        |alternative: &Value| F::parts(alternative).iter().map(Value::to_string).collect::<BTreeSet<_>>();
    let ours = || written.iter().zip(&narrowing.terms);
    let mut gone: Vec<_> = ours()
        .filter(|(term, _)| !current.contains(term))
        .map(|(term, derived)| (fingerprint(term), derived))
        .collect();

    let mut list = Vec::new();
    for term in current {
        let restored = if let Some((_, derived)) = ours().find(|(ours, _)| *ours == term) {
            derived.of.and_then(|position| owners.get(position)).cloned()
        } else if owners.contains(term) {
            Some(term.clone())
        } else {
            // An edited alternative is the one of ours, now gone, that it shares the most with.
            let parts = fingerprint(term);
            let shared = gone.iter().map(|(theirs, _)| theirs.intersection(&parts).count());
            let closest =
                shared.enumerate().rev().max_by_key(|(_, count)| *count).filter(|(_, count)| *count > 0);
            match closest.map(|(position, _)| gone.remove(position).1) {
                Some(derived) => {
                    without::<F>(term, &narrowing.added(derived).map(Value::to_string).collect())
                }
                None => Some(term.clone()),
            }
        };
        list.extend(restored.filter(|restored| !list.contains(restored)));
    }

    // The alternatives that we dropped come back, unless the owner sent a list with nothing of ours.
    if list != current {
        let dropped = owners
            .iter()
            .enumerate()
            .filter(|(position, _)| narrowing.terms.iter().all(|derived| derived.of != Some(*position)));
        for (position, term) in dropped.take(MOST_ALTERNATIVES) {
            if !list.contains(term) {
                list.insert(position.min(list.len()), term.clone());
            }
        }
    }
    list
}

/// `None` if nothing is left.
fn without<F: Form>(alternative: &Value, ours: &BTreeSet<String>) -> Option<Value> {
    let mut rest = alternative.clone();
    F::strip(&mut rest, |part| ours.contains(&part.to_string()));
    (!F::parts(&rest).is_empty()).then_some(rest)
}
