//! The values that a label may have. Narrowing costs what the narrower side lists, however much has gathered.

use std::collections::BTreeSet;
use std::rc::Rc;

use wherewhen_shared::kubernetes::selector::label_number;

/// In order of their numbers, so that a range takes them off the ends.
type Listed<'a> = Rc<BTreeSet<Value<'a>>>;
type Value<'a> = (Option<i64>, &'a str);
type Range = Option<(i64, i64)>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Values<'a> {
    Only(Listed<'a>),
    /// No list can use up a range, since `9`, `09` and `009` are all nine.
    AllBut {
        excluded: Listed<'a>,
        range: Range,
    },
}

fn in_range((number, _): &Value<'_>, range: Range) -> bool {
    range.is_none_or(|(low, high)| number.is_some_and(|number| (low..=high).contains(&number)))
}

fn set_of<'a>(values: &mut dyn Iterator<Item = Value<'a>>) -> Listed<'a> {
    let mut set = BTreeSet::new();
    set.extend(values);
    Rc::new(set)
}

fn listed<'a>(texts: &[&'a str]) -> Listed<'a> {
    set_of(&mut texts.iter().map(|text| (label_number(text), *text)))
}

fn trim(values: &mut Listed<'_>, range: Range) {
    while values.first().is_some_and(|value| !in_range(value, range)) {
        Rc::make_mut(values).pop_first();
    }
    while values.last().is_some_and(|value| !in_range(value, range)) {
        Rc::make_mut(values).pop_last();
    }
}

fn shorter_first<'s, 'a>(a: &'s Listed<'a>, b: &'s Listed<'a>) -> (&'s Listed<'a>, &'s Listed<'a>) {
    if a.len() <= b.len() { (a, b) } else { (b, a) }
}

fn share_any(a: &Listed<'_>, b: &Listed<'_>) -> bool {
    let (shorter, longer) = shorter_first(a, b);
    shorter.iter().any(|value| longer.contains(value))
}

impl<'a> Values<'a> {
    pub fn only(texts: &[&'a str]) -> Self {
        Self::Only(listed(texts))
    }

    pub fn all_but(texts: &[&'a str]) -> Self {
        Self::AllBut { excluded: listed(texts), range: None }
    }

    /// With no range, there are none.
    pub fn between(range: Range) -> Self {
        match range {
            Some((low, high)) if low <= high => Self::AllBut { excluded: listed(&[]), range },
            _ => Self::only(&[]),
        }
    }

    fn contains(&self, value: &Value<'a>) -> bool {
        match self {
            Self::Only(values) => values.contains(value),
            Self::AllBut { excluded, range } => in_range(value, *range) && !excluded.contains(value),
        }
    }

    pub fn narrow(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Only(own), Self::AllBut { excluded, range }) => {
                trim(own, *range);
                let (shorter, longer) = shorter_first(own, excluded);
                let gone: Vec<_> = shorter.iter().filter(|value| longer.contains(value)).copied().collect();
                for value in gone {
                    Rc::make_mut(own).remove(&value);
                }
            }
            (Self::Only(own), Self::Only(theirs)) => {
                let (shorter, longer) = shorter_first(own, theirs);
                *own = set_of(&mut shorter.iter().filter(|value| longer.contains(value)).copied());
            }
            (Self::AllBut { .. }, Self::Only(theirs)) => {
                *self = Self::Only(set_of(&mut theirs.iter().filter(|value| self.contains(value)).copied()));
            }
            (Self::AllBut { excluded, range }, Self::AllBut { excluded: more, range: theirs }) => {
                let both = range.zip(*theirs).map(|(a, b)| (a.0.max(b.0), a.1.min(b.1)));
                *range = both.or(*range).or(*theirs);
                trim(excluded, *range);
                for value in more.iter().filter(|value| in_range(value, *range)) {
                    Rc::make_mut(excluded).insert(*value);
                }
                if range.is_some_and(|(low, high)| low > high) {
                    *self = Self::only(&[]);
                }
            }
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Only(a), Self::Only(b)) => share_any(a, b),
            (Self::Only(values), Self::AllBut { excluded, range })
            | (Self::AllBut { excluded, range }, Self::Only(values)) => values
                .range((range.map(|(low, _)| low), "")..)
                .take_while(|value| in_range(value, *range))
                .any(|value| !excluded.contains(value)),
            (Self::AllBut { range: a, .. }, Self::AllBut { range: b, .. }) => {
                a.zip(*b).is_none_or(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
            }
        }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Only(own), Self::Only(theirs)) => own.iter().all(|value| theirs.contains(value)),
            (Self::Only(own), Self::AllBut { excluded, range }) => {
                own.first().into_iter().chain(own.last()).all(|end| in_range(end, *range))
                    && !share_any(own, excluded)
            }
            (Self::AllBut { .. }, Self::Only(_)) => false,
            (Self::AllBut { range: inner, .. }, Self::AllBut { excluded, range: outer }) => {
                outer.is_none_or(|outer| inner.is_some_and(|inner| outer.0 <= inner.0 && inner.1 <= outer.1))
                    && !excluded.iter().any(|value| self.contains(value))
            }
        }
    }
}
