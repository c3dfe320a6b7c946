//! Take back, apply and record, in one call: for one field, or for several that depend on each other.

use std::collections::BTreeSet;

use serde_json::Value;

use super::draft::Draft;
use super::meaning::Meaning;
use super::place::Place;
use crate::admission::Context;
use crate::text::Stop;
use crate::text::message::{install, quote};

/// A field that holds one value, and that a policy may override.
#[derive(Clone, Debug)]
pub struct Managed {
    pub place: Place,
    pub meaning: Meaning,
}

pub enum Change {
    /// The field's final value, with `None` for absent. The owner's is recorded.
    Override(Managed, Option<Value>),
    /// A change to the owner's value itself, where it could not come back as it is.
    Correct(Managed, Option<Value>),
}

/// The fields as their owner has them, with nothing of the policy's.
pub struct Owners<'d> {
    draft: &'d Draft,
    restored: BTreeSet<String>,
}

impl Owners<'_> {
    pub fn get(&self, place: &Place) -> Option<&Value> {
        self.draft.get(place)
    }

    /// The instance of another install that holds the field, which this one must then leave alone.
    pub fn holder(&self, field: &Managed, wanted: Option<&Value>) -> Option<&str> {
        // What we have just given back was ours, whatever an old record of another's says.
        if self.is_restored(&field.place) {
            None
        } else {
            self.draft.holder(&field.place, field.meaning, wanted)
        }
    }

    /// Whether the request brought a value of the policy's here.
    pub fn is_restored(&self, place: &Place) -> bool {
        !self.restored.is_empty() && self.restored.contains(&place.id())
    }
}

/// What a rule asks of one field. A `value` of `None` removes it.
pub struct Wanted<'r> {
    pub rule: &'r str,
    pub value: Option<Value>,
}

/// What has become of one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldState {
    /// It has the rule's value, which may be the owner's too.
    Overridden { differs: bool },
    /// It has its owner's value back.
    Restored,
    /// No rule is for it, or another install has overridden it.
    Untouched,
}

pub fn warn_of_other_instance(rule: &str, field: &str, instance: &str, context: &Context<'_>) {
    context.warn(format!("rule {} leaves {field} alone: {} holds it", quote(rule), install(instance)));
}

impl Draft {
    /// Gives one field what a rule wants, or else its owner's value. Most policies need nothing more.
    pub fn override_field(
        &mut self,
        field: &Managed,
        wanted: Option<Wanted<'_>>,
        context: &Context<'_>,
    ) -> Result<FieldState, Stop> {
        let Managed { place, meaning } = field;
        let is_restored = self.take_back(place, *meaning);
        let Some(Wanted { rule, value }) = wanted else {
            return Ok(if is_restored { FieldState::Restored } else { FieldState::Untouched });
        };
        if !is_restored && let Some(instance) = self.holder(place, *meaning, value.as_ref()) {
            warn_of_other_instance(rule, &place.id(), instance, context);
            return Ok(FieldState::Untouched);
        }
        context.trace(|trace| trace.hold(place.id(), rule));
        let differs = self.get(place) != value.as_ref();
        self.write(place, value, *meaning)?;
        Ok(FieldState::Overridden { differs })
    }

    /// Gives `overridden` their owner's values back, asks `decide` for the final values, and records
    /// those that differ. `decide` sees only the owner's values, so no value of ours is recorded as one.
    pub fn settle(
        &mut self,
        overridden: &[Managed],
        decide: impl FnOnce(&Owners<'_>) -> Vec<Change>,
    ) -> Result<(), Stop> {
        let mut restored = BTreeSet::new();
        for Managed { place, meaning } in overridden {
            if self.take_back(place, *meaning) {
                restored.insert(place.id());
            }
        }
        let mut changes = decide(&Owners { draft: self, restored });
        for change in changes.extract_if(.., |change| matches!(change, Change::Correct(..))) {
            self.apply(change)?;
        }
        changes.into_iter().try_for_each(|change| self.apply(change))
    }

    fn apply(&mut self, change: Change) -> Result<(), Stop> {
        match change {
            Change::Correct(field, value) => {
                self.restore(&field.place, self.respelled(&field.place, value, field.meaning));
            }
            Change::Override(field, value) => self.write(&field.place, value, field.meaning)?,
        }
        Ok(())
    }
}
