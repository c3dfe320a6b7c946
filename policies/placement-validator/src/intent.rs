//! The form of an intent, in both of EMCO's spellings.

use std::fmt;

use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::json::{Document, Json};
use wherewhen_shared::reading::{Input, Reading};
use wherewhen_shared::text::{limits, names};
use wherewhen_shared::{Context, Stop};

use crate::yaml;

const PROVIDER: [&str; 2] = ["provider-name", "clusterProvider"];
const NAME: [&str; 2] = ["cluster-name", "cluster"];
const LABEL: [&str; 2] = ["cluster-label-name", "clusterLabel"];
const QUOTA: [&str; 2] = ["count", "spreadBy"];

pub struct Leaf<'a> {
    pub at: Position,
    pub provider: &'a str,
    pub pick: Pick<'a>,
}

pub enum Pick<'a> {
    Name(&'a str),
    Label { key: &'a str, value: Option<&'a str> },
}

pub enum Clause<'a> {
    Each(Leaf<'a>),
    AnyOf(AnyOf<'a>),
}

pub struct AnyOf<'a> {
    pub at: Position,
    pub leaves: Vec<Leaf<'a>>,
    /// As it is given.
    pub count: Option<usize>,
    /// The label in which the chosen members differ.
    pub spread_by: Option<&'a str>,
}

impl<'a> AnyOf<'a> {
    /// `holder` is the map that has the `anyOf`.
    fn read(holder: Input<'a, '_>, at: Position) -> Self {
        Self {
            at,
            leaves: read_leaves(holder.get("anyOf"), at),
            count: holder.get("count").non_empty().and_then(read_count),
            spread_by: holder.get("spreadBy").non_empty().and_then(|key| key.name(names::label_key)),
        }
    }

    pub fn has_quota(&self) -> bool {
        self.count.is_some() || self.spread_by.is_some()
    }

    /// How many of its members are to be chosen.
    pub fn needs(&self) -> usize {
        self.count.unwrap_or(1)
    }
}

/// In YAML text, every scalar is text.
fn read_count(input: Input<'_, '_>) -> Option<usize> {
    input.parsed(|text| match text.parse() {
        Ok(count @ 1..=limits::CHOSEN_CLUSTERS) => Ok(count),
        _ => Err(format!("is not a whole number from 1 to the limit of {}", limits::CHOSEN_CLUSTERS)),
    })
}

fn refuse_quota(input: Input<'_, '_>) {
    for stray in QUOTA.iter().filter_map(|key| input.get(key).non_empty()) {
        stray.fault("belongs beside an anyOf, and there is none here");
    }
}

/// Entries in the order that numbers the groups.
pub struct Intent<'a>(pub Vec<Clause<'a>>);

/// A path such as `allOf[2].anyOf[0]`.
#[derive(Clone, Copy, Default)]
pub struct Position {
    all_of: Option<usize>,
    any_of: Option<usize>,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.all_of, self.any_of) {
            (Some(outer), Some(inner)) => write!(f, "allOf[{outer}].anyOf[{inner}]"),
            (Some(outer), None) => write!(f, "allOf[{outer}]"),
            (None, Some(inner)) => write!(f, "anyOf[{inner}]"),
            (None, None) => f.write_str("anyOf"),
        }
    }
}

impl<'a> Intent<'a> {
    pub fn read(source: Json<'a>, locator: Locator<'_>, context: &Context<'a>) -> Result<Self, Stop> {
        let malformed = |problem: &dyn fmt::Display| {
            Stop::reject(format!("the placement intent in {locator} is not valid: {problem}"))
        };
        let size = source.as_str().map_or_else(|| source.compact_len(), str::len);
        if size > limits::INTENT_BYTES {
            return Err(malformed(&format_args!(
                "its {size} bytes are over the limit of {} KiB",
                limits::INTENT_BYTES / 1024
            )));
        }
        let json = match source.as_str() {
            Some(text) => context.keep(parse(text).map_err(|problem| malformed(&problem))?),
            None => source,
        };
        if is_deeper_than(json, limits::SELECTOR_DEPTH) {
            return Err(malformed(&yaml::too_deep()));
        }
        Reading::strict(json).of(json, Self::read_form).map_err(|faults| malformed(&faults))
    }

    fn read_form(outer: Input<'a, '_>) -> Option<Self> {
        const LISTS: &[&str] = &["allOf", "anyOf"];
        let input = if outer.get("intent").json.is_written() {
            outer.object(&[&["intent"]])?.get("intent")
        } else {
            outer
        };
        if input.is_given() {
            input.object(&[LISTS, &QUOTA])?;
        }
        if LISTS.iter().all(|key| input.get(key).json.items().next().is_none()) {
            input.fault("it names no cluster; give allOf or anyOf with at least one leaf");
        }
        let entry = |(position, entry)| read_clause(entry, Position { all_of: Some(position), any_of: None });
        let mut entries: Vec<_> = input.get("allOf").items().enumerate().filter_map(entry).collect();
        if input.get("anyOf").items().next().is_some() {
            entries.push(Clause::AnyOf(AnyOf::read(input, Position::default())));
        } else {
            refuse_quota(input);
        }
        Some(Self(entries))
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Leaf<'a>> {
        self.0.iter().flat_map(|entry| match entry {
            Clause::Each(leaf) => std::slice::from_ref(leaf),
            Clause::AnyOf(any_of) => &any_of.leaves,
        })
    }
}

fn parse(text: &str) -> Result<Document<'static>, String> {
    let text = text.trim_start_matches('\u{feff}');
    Document::parse(text.to_owned())
        .or_else(|_| Document::parse(yaml::to_json(text)?).map_err(|error| format!("it is {error}")))
}

fn is_deeper_than(json: Json<'_>, levels: usize) -> bool {
    let mut inside = json.items().chain(json.members().map(|(_, value)| value));
    inside.any(|value| levels == 0 || is_deeper_than(value, levels - 1))
}

fn read_clause<'a>(input: Input<'a, '_>, at: Position) -> Option<Clause<'a>> {
    let Some(any_of) = input.get("anyOf").given() else { return read_leaf(input, at).map(Clause::Each) };
    input.object(&[&["anyOf"], &QUOTA, &PROVIDER, &NAME, &LABEL])?;
    if let Some(key) = [PROVIDER, NAME, LABEL].as_flattened().iter().find(|key| input.get(key).is_given()) {
        input.fault(format_args!("has {key} beside anyOf; an entry is either a leaf or an anyOf"));
    }
    if any_of.json.is_array() && any_of.json.items().next().is_none() {
        any_of.fault("is empty, so no cluster could satisfy it");
    }
    Some(Clause::AnyOf(AnyOf::read(input, at)))
}

fn read_leaves<'a>(list: Input<'a, '_>, at: Position) -> Vec<Leaf<'a>> {
    list.items()
        .enumerate()
        .filter_map(|(position, leaf)| read_leaf(leaf, Position { any_of: Some(position), ..at }))
        .collect()
}

fn read_leaf<'a>(input: Input<'a, '_>, at: Position) -> Option<Leaf<'a>> {
    let input = input.required().object(&[&PROVIDER, &NAME, &LABEL, &["anyOf", "allOf"], &QUOTA])?;
    if let Some(key) = ["anyOf", "allOf"].into_iter().find(|key| input.get(key).is_given()) {
        return input.fail(format_args!(
            "nests {key} too deeply; the only nesting is an anyOf of leaves inside allOf"
        ));
    }
    refuse_quota(input);
    let field = |[first, second]: [&'static str; 2]| input.get_any(first, &[second]).non_empty();
    let provider = field(PROVIDER)
        .or_else(|| input.fail("has no provider; give provider-name or clusterProvider"))
        .and_then(Input::text);
    let pick = match (field(NAME), field(LABEL)) {
        (Some(name), None) => Pick::Name(name.text()?),
        (None, Some(label)) => {
            let text = label.text()?;
            text.split_once('=').map_or(Pick::Label { key: text, value: None }, |(key, value)| Pick::Label {
                key,
                value: Some(value),
            })
        }
        (Some(_), Some(_)) => return input.fail("has both a cluster name and a cluster label; keep one"),
        (None, None) => {
            return input.fail(
                "has neither a cluster name nor a cluster label; give cluster-name or cluster-label-name",
            );
        }
    };
    Some(Leaf { at, provider: provider?, pick })
}
