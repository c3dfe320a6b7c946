//! The nodes that some requirements allow, in one normal form for all six operators.

use std::collections::BTreeMap;
use std::rc::Rc;

use wherewhen_shared::kubernetes::selector::{Operator, Requirement, label_number};

/// The pseudo-label for `matchFields`. No real label key has a space.
pub const NODE_NAME: &str = "the node's name";

/// The values that a label may have. Lists are sorted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Values<'a> {
    Only(Rc<[&'a str]>),
    /// No list can use up a range, since `9`, `09` and `009` are all nine.
    AllBut {
        excluded: Rc<[&'a str]>,
        range: Option<(i64, i64)>,
    },
}

fn in_range(value: &str, range: Option<(i64, i64)>) -> bool {
    range.is_none_or(|(low, high)| label_number(value).is_some_and(|number| (low..=high).contains(&number)))
}

impl<'a> Values<'a> {
    fn none() -> Self {
        Self::Only(Rc::new([]))
    }

    fn all_but(excluded: impl Iterator<Item = &'a str>, range: Option<(i64, i64)>) -> Self {
        match range {
            Some((low, high)) if low > high => Self::none(),
            _ => Self::AllBut { excluded: sorted(excluded.filter(|value| in_range(value, range))), range },
        }
    }

    fn contains(&self, value: &str) -> bool {
        match self {
            Self::Only(values) => values.binary_search(&value).is_ok(),
            Self::AllBut { excluded, range } => {
                in_range(value, *range) && excluded.binary_search(&value).is_err()
            }
        }
    }

    fn intersection(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Only(values), rest) | (rest, Self::Only(values)) => {
                Self::Only(values.iter().copied().filter(|value| rest.contains(value)).collect())
            }
            (Self::AllBut { excluded: a, range: first }, Self::AllBut { excluded: b, range: second }) => {
                let both = first.zip(*second).map(|(a, b)| (a.0.max(b.0), a.1.min(b.1)));
                Self::all_but(a.iter().chain(b.iter()).copied(), both.or(*first).or(*second))
            }
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Only(values), rest) | (rest, Self::Only(values)) => {
                values.iter().any(|value| rest.contains(value))
            }
            (Self::AllBut { range: a, .. }, Self::AllBut { range: b, .. }) => {
                a.zip(*b).is_none_or(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
            }
        }
    }

    fn is_within(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Only(values), _) => values.iter().all(|value| other.contains(value)),
            (Self::AllBut { .. }, Self::Only(_)) => false,
            (Self::AllBut { range: inner, .. }, Self::AllBut { excluded, range: outer }) => {
                outer.is_none_or(|outer| inner.is_some_and(|inner| outer.0 <= inner.0 && inner.1 <= outer.1))
                    && !excluded.iter().any(|value| self.contains(value))
            }
        }
    }
}

fn sorted<'a>(values: impl Iterator<Item = &'a str>) -> Rc<[&'a str]> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.dedup();
    values.into()
}

/// What one label may be. "May be absent" is kept apart from the values, so that `DoesNotExist`
/// is never mistaken for a contradiction.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Allowed<'a> {
    absent: bool,
    values: Values<'a>,
}

impl<'a> Allowed<'a> {
    pub fn by(requirement: &Requirement<'a>) -> Self {
        let listed = requirement.values.iter().copied();
        let between = |range: Option<(i64, i64)>| {
            range.map_or_else(Values::none, |range| Values::all_but([].into_iter(), Some(range)))
        };
        let (absent, values) = match requirement.operator {
            Operator::In => (false, Values::Only(sorted(listed))),
            Operator::NotIn => (requirement.key != NODE_NAME, Values::all_but(listed, None)),
            Operator::Exists => (false, Values::all_but([].into_iter(), None)),
            Operator::DoesNotExist => (true, Values::none()),
            Operator::Gt => (
                false,
                between(requirement.bound().and_then(|bound| Some((bound.checked_add(1)?, i64::MAX)))),
            ),
            Operator::Lt => (false, between(requirement.bound().map(|bound| (0, bound - 1)))),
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
            *known = Allowed {
                absent: known.absent && allowed.absent,
                values: known.values.intersection(&allowed.values),
            };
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
