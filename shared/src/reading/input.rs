//! A place in an input, and the readers of its value.
//!
//! Every reader returns `None` for a value that is absent or faulty, notes the fault, and lets the
//! caller go on, so one pass finds all faults. [`Reading::of`] returns no value if there were any.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::faults::{Fault, Faults};
use crate::json::Json;
use crate::text::message::{did_you_mean, hint, quote};
use crate::text::{Stop, limits, names};

/// How one input is read.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    root: Json<'a>,
    allows_unknown_keys: bool,
}

impl<'a> Reading<'a> {
    /// Paths in faults start at `root`.
    pub fn strict(root: Json<'a>) -> Self {
        Self { root, allows_unknown_keys: false }
    }

    /// For other projects' objects, which have fields that do not concern us.
    pub fn tolerant(root: Json<'a>) -> Self {
        Self { root, allows_unknown_keys: true }
    }

    /// Reads `json`, which is the root or lies inside it.
    pub fn of<T>(self, json: Json<'a>, read: impl FnOnce(Input<'a, '_>) -> Option<T>) -> Result<T, Faults> {
        let notes = Notes { reading: self, faults: RefCell::default() };
        let value = read(Input { json, parent: json, key: "", notes: &notes });
        let faults = notes.faults.into_inner();
        match value {
            _ if !faults.listed.is_empty() => Err(faults),
            Some(value) => Ok(value),
            None => Err(Faults::whole(format!("{} is required", json.path_from(self.root)))),
        }
    }
}

/// A part of the settings that only some requests need, so it is not read yet.
#[derive(Clone, Copy)]
pub struct Deferred<'a> {
    pub json: Json<'a>,
    reading: Reading<'a>,
}

impl<'a> Deferred<'a> {
    /// Reads `json`, which is this part or lies inside it.
    pub fn read<T>(self, json: Json<'a>, read: impl FnOnce(Input<'a, '_>) -> Option<T>) -> Result<T, Stop> {
        self.reading.of(json, read).map_err(Stop::invalid_settings)
    }
}

struct Notes<'a> {
    reading: Reading<'a>,
    faults: RefCell<Faults>,
}

/// A place in an input.
#[derive(Clone, Copy)]
pub struct Input<'a, 'n> {
    pub json: Json<'a>,
    /// With `key`, locates a value that is not written.
    parent: Json<'a>,
    key: &'static str,
    notes: &'n Notes<'a>,
}

impl<'a, 'n> Input<'a, 'n> {
    pub fn reading(self) -> Reading<'a> {
        self.notes.reading
    }

    pub fn defer(self) -> Deferred<'a> {
        Deferred { json: self.json, reading: self.reading() }
    }

    /// Notes now only that it is no list, or one over the limit.
    pub fn defer_list(self, limit: usize, things: &str) -> Deferred<'a> {
        self.items().next();
        self.is_within(limit, things);
        self.defer()
    }

    pub fn path(self) -> String {
        let root = self.notes.reading.root;
        if self.json.is_written() {
            return self.json.path_from(root);
        }
        let parent = self.parent.path_from(root);
        let dot = if parent.is_empty() || self.key.is_empty() { "" } else { "." };
        format!("{parent}{dot}{}", self.key)
    }

    /// Notes a fault here.
    pub fn fault(self, problem: impl Display) {
        self.note(&|| problem.to_string());
    }

    #[cold]
    fn note(self, problem: &dyn Fn() -> String) {
        let mut faults = self.notes.faults.borrow_mut();
        if faults.listed.len() < limits::LISTED_FAULTS {
            faults.listed.push(Fault { path: self.path(), problem: problem() });
        } else {
            faults.unlisted += 1;
        }
    }

    /// Notes a fault here, and has no value.
    pub fn fail<T>(self, problem: impl Display) -> Option<T> {
        self.fault(problem);
        None
    }

    /// The value, or a fault here with the error.
    pub fn check<T>(self, result: Result<T, impl Display>) -> Option<T> {
        result.map_or_else(|problem| self.fail(problem), Some)
    }

    pub fn is_given(self) -> bool {
        !self.json.is_null()
    }

    pub fn given(self) -> Option<Self> {
        self.is_given().then_some(self)
    }

    /// [`Self::given`], for fields where Go programs write `""` for none.
    pub fn non_empty(self) -> Option<Self> {
        self.given().filter(|field| field.json.as_str() != Some(""))
    }

    pub fn required(self) -> Self {
        if !self.is_given() {
            self.fault("is required");
        }
        self
    }

    fn child(self, json: Json<'a>) -> Self {
        Self { json, ..self }
    }

    pub fn get(self, key: &'static str) -> Self {
        let parent = if self.json.is_written() { self.json } else { self.parent };
        Self { json: self.json.get(key), parent, key, notes: self.notes }
    }

    /// The value of a key that has several spellings. Using two of them is a fault.
    pub fn get_any(self, first: &'static str, others: &[&'static str]) -> Self {
        let mut found = self.get(first);
        for other in others.iter().filter_map(|key| self.get(key).given()) {
            if found.is_given() {
                other.fault(format_args!("means the same as `{}`; give only one", found.key));
            } else {
                found = other;
            }
        }
        found
    }

    /// Notes a fault unless the value is absent.
    #[inline]
    fn expected<T>(self, what: &str) -> Option<T> {
        self.given()?.mistyped(what);
        None
    }

    #[cold]
    fn mistyped(self, what: &str) -> Option<()> {
        match self.json.as_text().or(self.json.as_number()) {
            Some(text) => self.fail(format_args!("must be {what}, not {}", quote(text))),
            None => self.fail(format_args!(
                "must be {what}, not a {}",
                if self.json.is_array() { "list" } else { "map" }
            )),
        }
    }

    /// A map with no keys but the known ones, which come in groups so that callers can share some.
    pub fn object(self, known: &[&[&str]]) -> Option<Self> {
        let known = known.iter().copied().flatten();
        if !self.json.is_object() {
            return self.expected("a map");
        }
        let mut seen = 0_u64;
        for (key, value) in self.json.members() {
            match known.clone().position(|name| *name == key) {
                Some(position) if seen >> position & 1 == 1 => self.child(value).fault("is given twice"),
                Some(position) => seen |= 1 << position,
                None if self.notes.reading.allows_unknown_keys => {}
                None => self.child(value).note(&|| format!("unknown key{}", hint(key, known.clone()))),
            }
        }
        Some(self)
    }

    /// The members of a map with keys of the user's choosing.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        if !self.json.is_object() {
            self.expected::<()>("a map");
        }
        self.json.members().map(move |(key, value)| (key, self.child(value)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        if !self.json.is_array() {
            self.expected::<()>("a list");
        }
        self.json.items().map(move |item| self.child(item))
    }

    /// Reads every item. An empty item is a fault.
    pub fn list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        self.items().filter_map(|item| item.required().given()).filter_map(read).collect()
    }

    /// [`Self::list`], where an empty list is a fault.
    pub fn filled_list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        if self.json.is_array() && self.json.items().next().is_none() {
            self.fault("must not be empty");
        }
        self.list(read)
    }

    /// Whether the list is within a limit, which is a fault otherwise.
    pub fn is_within(self, limit: usize, things: &str) -> bool {
        let count = self.json.items().count();
        if count > limit {
            self.fault(limits::exceeded(count, things, limit));
        }
        count <= limit
    }

    #[inline]
    pub fn text(self) -> Option<&'a str> {
        self.given()?.json.as_str().or_else(|| self.unquoted_text())
    }

    #[cold]
    fn unquoted_text(self) -> Option<&'a str> {
        self.json.as_text().or_else(|| match self.json.as_number() {
            Some(number) => {
                self.fail(format_args!("is a fraction; quote it, as {}, to mean text", quote(number)))
            }
            None => self.expected("text"),
        })
    }

    /// Text that passes one of the checks in [`names`].
    #[inline]
    pub fn name(self, check: names::Check) -> Option<&'a str> {
        self.named(self.text()?, check)
    }

    /// Checks a name that belongs to this place, such as its key.
    pub fn named(self, name: &'a str, check: names::Check) -> Option<&'a str> {
        match check(name) {
            Ok(()) => Some(name),
            Err(rule) => self.fail(format_args!("{} is not valid: {rule}", quote(name))),
        }
    }

    /// Text, converted by a parser whose error follows the quoted text.
    pub fn parsed<T, E: Display>(self, parse: impl FnOnce(&'a str) -> Result<T, E>) -> Option<T> {
        let text = self.json.as_number().or_else(|| self.text())?;
        parse(text).map_or_else(|problem| self.fail(format_args!("{} {problem}", quote(text))), Some)
    }

    #[inline]
    pub fn flag(self) -> Option<bool> {
        self.json.as_bool().or_else(|| self.expected("true or false"))
    }

    pub fn integer<T: FromStr + PartialOrd + Display>(self, range: RangeInclusive<T>) -> Option<T> {
        self.given()?;
        let value = self.json.as_number().and_then(|number| number.parse().ok());
        value.filter(|value| range.contains(value)).or_else(|| {
            let unquoted = if self.json.as_str().is_some() { "an unquoted" } else { "a" };
            self.expected(&format!("{unquoted} whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// A whole number that is never negative.
    #[inline]
    pub fn count(self) -> Option<u64> {
        self.given()?.json.as_number().and_then(|number| number.parse().ok()).or_else(|| self.not_a_count())
    }

    #[cold]
    fn not_a_count(self) -> Option<u64> {
        match self.json.as_number() {
            Some(number) if number.starts_with('-') => {
                self.fail(format_args!("must not be negative, but is {}", quote(number)))
            }
            _ => self.integer(0..=u64::MAX),
        }
    }

    pub fn choice<T: Copy>(self, options: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        options.iter().find(|(name, _)| *name == text).map(|(_, value)| *value).or_else(|| {
            let names: Vec<_> = options.iter().map(|(name, _)| *name).collect();
            self.fail(format_args!(
                "{} is not one of {}{}",
                quote(text),
                names.join(", "),
                did_you_mean(text, &names)
            ))
        })
    }

    /// Label pairs, sorted by key.
    pub fn labels(self) -> Vec<(&'a str, &'a str)> {
        let pair = |(key, value): (&'a str, Self)| {
            value.named(key, names::label_key).zip(value.required().name(names::label_value))
        };
        let mut pairs: Vec<_> = self.members().filter_map(pair).collect();
        pairs.sort_unstable();
        pairs
    }

    /// Notes a fault at each item whose identity an earlier one has.
    pub fn unique<K: Ord>(items: impl IntoIterator<Item = (K, Self)>, problem: &str) {
        let mut seen = std::collections::BTreeSet::new();
        for (identity, item) in items {
            if !seen.insert(identity) {
                item.fault(problem);
            }
        }
    }
}
