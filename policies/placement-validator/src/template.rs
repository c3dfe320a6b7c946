//! JSON in whose texts a cluster's name, namespace, provider and labels are filled in.

use serde_json::Value;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::message::{did_you_mean, quote};
use wherewhen_shared::text::{limits, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder<'a> {
    Name,
    Namespace,
    Provider,
    Label(&'a str),
}

const PLAIN: [(&str, Placeholder<'_>); 3] =
    [("name", Placeholder::Name), ("namespace", Placeholder::Namespace), ("provider", Placeholder::Provider)];

enum Piece<'a> {
    Literal(&'a str),
    Filled(Placeholder<'a>),
}

/// What a cluster has for each placeholder.
pub type Values<'v, 'a> = &'v dyn Fn(Placeholder<'a>) -> Option<&'a str>;

pub struct Text<'a>(Vec<Piece<'a>>);

pub enum Template<'a> {
    Text(Text<'a>),
    List(Vec<Template<'a>>),
    Map(Vec<(Text<'a>, Template<'a>)>),
    Other(Value),
}

impl<'a> Text<'a> {
    /// Braces that hold no word stay, as in JSON, and so do doubled ones, which belong to other template languages.
    fn read(mut rest: &'a str, place: Input<'_, '_>) -> Self {
        let mut pieces = Vec::new();
        while let Some((before, from_brace)) = rest.find('{').and_then(|brace| rest.split_at_checked(brace)) {
            pieces.push(Piece::Literal(before));
            let inside = from_brace.trim_start_matches('{');
            let braces = from_brace.strip_suffix(inside).unwrap_or(from_brace);
            match inside.split_once('}') {
                Some((word, after)) if braces.len() == 1 && is_word(word) => {
                    pieces.extend(place.check(placeholder(word)).map(Piece::Filled));
                    rest = after;
                }
                _ => {
                    pieces.push(Piece::Literal(braces));
                    rest = inside;
                }
            }
        }
        pieces.push(Piece::Literal(rest));
        Self(pieces)
    }

    fn fill(&self, values: Values<'_, 'a>) -> Result<String, Placeholder<'a>> {
        let text = |piece: &Piece<'a>| match *piece {
            Piece::Literal(text) => Ok(text),
            Piece::Filled(placeholder) => values(placeholder).ok_or(placeholder),
        };
        self.0.iter().map(text).collect()
    }

    /// A placeholder with no value stands for any text.
    fn could_give(&self, text: &str, values: Values<'_, 'a>) -> bool {
        // The known runs of text, with an unknown one between each two.
        let mut runs = vec![String::new()];
        for piece in &self.0 {
            let known = match *piece {
                Piece::Literal(text) => Some(text),
                Piece::Filled(placeholder) => values(placeholder),
            };
            match (known, runs.last_mut()) {
                (Some(known), Some(run)) => run.push_str(known),
                _ => runs.push(String::new()),
            }
        }
        let [first, middle @ .., last] = runs.as_slice() else { return runs == [text] };
        let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        between
            .and_then(|text| middle.iter().try_fold(text, |rest, run| Some(rest.split_once(run)?.1)))
            .is_some()
    }
}

fn is_word(text: &str) -> bool {
    let word = text.split_once(':').map_or(text, |(word, _)| word);
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn placeholder(word: &str) -> Result<Placeholder<'_>, String> {
    if let Some(key) = word.strip_prefix("label:") {
        let is_key =
            names::label_key(key).map_err(|rule| format!("the label {} is not valid: {rule}", quote(key)));
        return is_key.map(|()| Placeholder::Label(key));
    }
    PLAIN.iter().find(|(name, _)| *name == word).map(|(_, placeholder)| *placeholder).ok_or_else(|| {
        format!(
            "{} is not one of the placeholders {{name}}, {{namespace}}, {{provider}} and {{label:KEY}}{}",
            quote(&format!("{{{word}}}")),
            did_you_mean(word, PLAIN.map(|(name, _)| name))
        )
    })
}

impl<'a> Template<'a> {
    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        let size = input.json.compact_len();
        if size > limits::TEMPLATE_BYTES {
            return input.fail(limits::exceeded(size, "bytes", limits::TEMPLATE_BYTES));
        }
        Self::read_at(input, 1)
    }

    fn read_at(input: Input<'a, '_>, depth: usize) -> Option<Self> {
        let json = input.json;
        if depth > limits::SELECTOR_DEPTH {
            return input
                .fail(format_args!("is nested deeper than the limit of {} levels", limits::SELECTOR_DEPTH));
        }
        if let Some(word) = unquoted_placeholder(json) {
            return input
                .fail(format_args!("is a map; quote it, as \"{{{word}}}\", to mean the placeholder"));
        }
        Some(if let Some(text) = json.as_str() {
            Self::Text(Text::read(text, input))
        } else if json.is_array() {
            Self::List(input.items().filter_map(|item| Self::read_at(item, depth + 1)).collect())
        } else if json.is_object() {
            let member = |(key, value)| Some((Text::read(key, value), Self::read_at(value, depth + 1)?));
            Self::Map(input.members().filter_map(member).collect())
        } else {
            Self::Other(json.to_value().ok().or_else(|| input.fail("is a number that is out of range"))?)
        })
    }

    /// The error is a placeholder for which the cluster has no value.
    pub fn fill(&self, values: Values<'_, 'a>) -> Result<Value, Placeholder<'a>> {
        match self {
            Self::Text(text) => text.fill(values).map(Value::from),
            Self::List(items) => items.iter().map(|item| item.fill(values)).collect(),
            Self::Map(members) => {
                let mut map = serde_json::Map::new();
                for (key, value) in members {
                    map.insert(key.fill(values)?, value.fill(values)?);
                }
                Ok(map.into())
            }
            Self::Other(value) => Ok(value.clone()),
        }
    }

    /// Whether this may be what [`Self::fill`] gave, for a cluster of which only some values are known.
    /// The API server adds defaults to maps, and drops nulls.
    pub fn could_give(&self, stored: Json<'_>, values: Values<'_, 'a>) -> bool {
        match self {
            Self::Text(text) => stored.as_str().is_some_and(|stored| text.could_give(stored, values)),
            Self::List(items) => {
                stored.is_array()
                    && stored.items().count() == items.len()
                    && items.iter().zip(stored.items()).all(|(item, stored)| item.could_give(stored, values))
            }
            Self::Map(members) => {
                let is_there = |(key, value): &(Text<'a>, Self)| match key.fill(values) {
                    Ok(key) => value.could_give(stored.get(&key), values),
                    Err(_) => stored.members().next().is_some(),
                };
                stored.is_object() && members.iter().all(is_there)
            }
            Self::Other(value) => stored.to_value().is_ok_and(|stored| stored == *value),
        }
    }
}

/// YAML reads `{name}` as a map.
fn unquoted_placeholder(json: Json<'_>) -> Option<&str> {
    let mut members = json.members();
    let (word, value) = members.next()?;
    (value.is_null() && members.next().is_none() && placeholder(word).is_ok()).then_some(word)
}
