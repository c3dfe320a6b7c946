//! The nodes that some requirements allow, in one normal form for all six operators.

use std::collections::BTreeMap;

use wherewhen_shared::kubernetes::selector::{Operator, Requirement};

use crate::values::Values;

/// The pseudo-label for `matchFields`. No real label key has a space.
pub const NODE_NAME: &str = "the node's name";

/// What one label may be. "May be absent" is kept apart from the values, so that `DoesNotExist`
/// is never mistaken for a contradiction.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Allowed<'a> {
    absent: bool,
    values: Values<'a>,
}

impl<'a> Allowed<'a> {
    pub fn by(requirement: &Requirement<'a>) -> Self {
        let (absent, values) = match requirement.operator {
            Operator::In => (false, Values::only(&requirement.values)),
            Operator::NotIn => (requirement.key != NODE_NAME, Values::all_but(&requirement.values)),
            Operator::Exists => (false, Values::all_but(&[])),
            Operator::DoesNotExist => (true, Values::only(&[])),
            Operator::Gt => (
                false,
                Values::between(
                    requirement.bound().and_then(|bound| Some((bound.checked_add(1)?, i64::MAX))),
                ),
            ),
            Operator::Lt => (false, Values::between(requirement.bound().map(|bound| (0, bound - 1)))),
        };
        Self { absent, values }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.absent && other.absent || self.values.overlaps(&other.values)
    }
}

/// Labels that it does not mention may be anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeSet<'a>(BTreeMap<&'a str, Allowed<'a>>);

impl<'a> NodeSet<'a> {
    pub fn of(requirements: impl IntoIterator<Item = Requirement<'a>>) -> Self {
        let mut nodes = Self::default();
        requirements
            .into_iter()
            .for_each(|requirement| nodes.require(requirement.key, &Allowed::by(&requirement)));
        nodes
    }

    pub fn require(&mut self, key: &'a str, allowed: &Allowed<'a>) {
        let narrow = |known: &mut Allowed<'a>| {
            known.absent &= allowed.absent;
            known.values.narrow(&allowed.values);
        };
        self.0.entry(key).and_modify(narrow).or_insert_with(|| allowed.clone());
    }

    /// A label that no node could have, or lack, as this set needs.
    pub fn impossible_key(&self) -> Option<&'a str> {
        self.0.iter().find(|(_, allowed)| !allowed.overlaps(allowed)).map(|(key, _)| *key)
    }

    /// A label on which no node can please both this set, which is not empty, and the other.
    pub fn conflict_with(&self, other: &Self) -> Option<&'a str> {
        other
            .0
            .iter()
            .find(|(key, theirs)| !theirs.overlaps(self.0.get(*key).unwrap_or(theirs)))
            .map(|(key, _)| *key)
    }

    pub fn ensures(&self, key: &str, outer: &Allowed<'a>) -> bool {
        self.0
            .get(key)
            .is_some_and(|inner| (outer.absent || !inner.absent) && inner.values.is_within(&outer.values))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        other.0.iter().all(|(key, allowed)| self.ensures(key, allowed))
    }
}
