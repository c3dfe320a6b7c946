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
/// Edited alternatives, times the parts that they are compared by. Past this, the list is its owner's.
const MOST_COMPARISONS: usize = 200_000;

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
        draft.write_recording(
            place,
            Some(written),
            Entry { was, wrote: serde_json::to_value(self).ok(), after: None },
        )
    }
}

pub fn as_list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// A record, unfolded.
struct Recorded {
    was: Option<Value>,
    narrowing: Narrowing,
    written: Vec<Value>,
}

/// Takes our parts out of the list, and keeps whatever the owner has done to it since.
pub fn take_back<F: Form>(draft: &mut Draft, place: &Place) {
    let current = as_list(draft.get(place));
    let mut records: Vec<_> = draft.entries(place).filter_map(Recorded::read::<F>).collect();
    records.sort_by_key(|record| record.written != current);
    let Some(record) = records.first() else { return };
    if record.written == current {
        return draft.restore(place, record.was.clone());
    }
    // A request without the record is most likely the owner's own manifest, so it takes more to convince us.
    let must_hold_all =
        draft.records().of_object().fields.get(&place.id()).and_then(Recorded::read::<F>).is_none();
    if let Some(list) = record.untangle::<F>(current, must_hold_all) {
        draft.restore(place, (!list.is_empty()).then(|| list.into()));
    }
}

impl Recorded {
    fn read<F: Form>(entry: &Entry) -> Option<Self> {
        let narrowing = Narrowing::deserialize(entry.wrote.as_ref()?).ok()?;
        let owners = as_list(entry.was.as_ref());
        let is_sound = entry.was.iter().all(Value::is_array) && narrowing.is_bounded(owners);
        is_sound.then(|| Self { was: entry.was.clone(), written: narrowing.unfold::<F>(owners), narrowing })
    }

    /// The owner's list, from one that they edited after we wrote it. `None` if it has nothing of ours.
    fn untangle<F: Form>(&self, current: &[Value], must_hold_all: bool) -> Option<Vec<Value>> {
        let owners = as_list(self.was.as_ref());
        if current == owners || current.len().max(owners.len()) > MOST_ALTERNATIVES {
            return None;
        }
        let fingerprint =
            |alternative: &Value| F::parts(alternative).iter().map(Value::to_string).collect::<BTreeSet<_>>();
        let texts = |list: &[Value]| list.iter().map(Value::to_string).collect::<BTreeSet<_>>();
        let (in_current, in_owners) = (texts(current), texts(owners));
        let (mut ours, mut gone) = (BTreeMap::new(), Vec::new());
        for (position, (term, derived)) in self.written.iter().zip(&self.narrowing.terms).enumerate() {
            if !in_current.contains(&term.to_string()) {
                gone.push((fingerprint(term), derived));
            }
            ours.entry(term.to_string()).or_insert(position);
        }
        let edited = current.iter().filter(|term| !ours.contains_key(&term.to_string()));
        let (edits, edited_parts) =
            edited.fold((0, 0), |(count, parts), term| (count + 1, parts + 1 + F::parts(term).len()));
        let gone_parts: usize = gone.iter().map(|(parts, _)| 1 + parts.len()).sum();
        if edits * gone_parts + gone.len() * edited_parts > MOST_COMPARISONS {
            return None;
        }

        let (mut list, mut in_list, mut has_ours) = (Vec::new(), BTreeSet::new(), false);
        for term in current {
            let text = term.to_string();
            let restored = if let Some(derived) =
                ours.get(&text).and_then(|position| self.narrowing.terms.get(*position))
            {
                derived.of.and_then(|position| owners.get(position)).cloned()
            } else if in_owners.contains(&text) {
                Some(term.clone())
            } else {
                // An edited alternative is the one of ours, now gone, that differs from it the least.
                let parts = fingerprint(term);
                let is_related = |theirs: &BTreeSet<_>| {
                    if must_hold_all { theirs.is_subset(&parts) } else { !theirs.is_disjoint(&parts) }
                };
                let related = gone.iter().enumerate().filter(|(_, (theirs, _))| is_related(theirs));
                match related.min_by_key(|(_, (theirs, _))| theirs.symmetric_difference(&parts).count()) {
                    Some((position, _)) => without::<F>(
                        term,
                        &self.narrowing.added(gone.remove(position).1).map(Value::to_string).collect(),
                    ),
                    None => Some(term.clone()),
                }
            };
            has_ours |= restored.as_ref() != Some(term);
            list.extend(restored.filter(|restored| in_list.insert(restored.to_string())));
        }

        let mut narrowed: Vec<_> = self.narrowing.terms.iter().filter_map(|derived| derived.of).collect();
        narrowed.sort_unstable();
        let dropped: Vec<_> = owners
            .iter()
            .enumerate()
            .filter(|(position, _)| narrowed.binary_search(position).is_err())
            .collect();
        if !has_ours
            || must_hold_all
                && (!gone.is_empty()
                    || dropped.iter().any(|(_, term)| in_current.contains(&term.to_string())))
        {
            return None;
        }
        for (position, term) in dropped {
            if in_list.insert(term.to_string()) {
                list.insert(position.min(list.len()), term.clone());
            }
        }
        Some(list)
    }
}

/// `None` if it held only our parts.
fn without<F: Form>(alternative: &Value, ours: &BTreeSet<String>) -> Option<Value> {
    let mut rest = alternative.clone();
    if F::parts(alternative).is_empty() {
        return Some(rest);
    }
    F::strip(&mut rest, |part| ours.contains(&part.to_string()));
    (!F::parts(&rest).is_empty()).then_some(rest)
}
