//! JSON that is taken apart as text. Nothing is built, since a `List` may be the whole input.

use std::borrow::Cow;

use serde::de::IgnoredAny;

/// The values of a stream of JSON. `None` if it is not one.
pub fn values(mut text: &str) -> Option<Vec<Cow<'_, str>>> {
    let mut texts = Vec::new();
    while !text.trim().is_empty() {
        let (value, rest) = first_value(text)?;
        texts.push(value.into());
        text = rest;
    }
    Some(texts)
}

/// The JSON value that the text begins with, and the rest.
fn first_value(text: &str) -> Option<(&str, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    text.split_at_checked(values.byte_offset())
}

/// The items of a JSON list, or the keys and values of a map in turn.
pub fn children(json: &str) -> impl Iterator<Item = &str> {
    let mut rest = json.strip_prefix(['[', '{']).unwrap_or_default();
    std::iter::from_fn(move || {
        let (child, after) = first_value(rest.trim_start().trim_start_matches([',', ':']))?;
        rest = after;
        Some(child.trim())
    })
}

/// The value of a map's member.
pub fn member<'j>(json: &'j str, key: &str) -> Option<&'j str> {
    let mut parts = children(if json.starts_with('{') { json } else { "" });
    let mut members = std::iter::from_fn(|| parts.next().zip(parts.next()));
    members.find(|(name, _)| name.trim_matches('"') == key).map(|(_, value)| value)
}
