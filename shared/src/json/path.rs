//! The path of a field, as the settings write it: `spec.sets[name=web].count`.

use std::borrow::Cow;

use super::view::Json;

const MOST_STEPS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'p> {
    /// A member of a map. A number is a position, where the object has a list.
    Key(&'p str),
    /// The first item of a list that has this value under this key.
    Item { key: &'p str, value: &'p str },
}

impl<'p> Step<'p> {
    /// Reads keys between dots, `["a.b/c"]` for a key with other signs, and `[name=web]` for a list item.
    ///
    /// ```
    /// use wherewhen_shared::json::Step;
    ///
    /// let path = Step::parse_path("spec.sets[name=web]").unwrap();
    /// assert_eq!(path, [Step::Key("spec"), Step::Key("sets"), Step::Item { key: "name", value: "web" }]);
    /// ```
    pub fn parse_path(text: &'p str) -> Result<Vec<Self>, String> {
        let mut steps = Vec::new();
        let mut rest = text;
        while steps.is_empty() || !rest.is_empty() {
            let next = match rest.strip_prefix('[') {
                _ if steps.is_empty() => plain_key(rest),
                Some(bracketed) => quoted_key(bracketed).or_else(|| item(bracketed)),
                None => rest.strip_prefix('.').and_then(plain_key),
            };
            let (step, after) = next.ok_or(
                r#"is not a path: write keys between dots, ["a.b/c"] for a key with other signs, and [name=web] for a list item"#,
            )?;
            if steps.len() == MOST_STEPS {
                return Err(format!("has more than the limit of {MOST_STEPS} steps"));
            }
            steps.push(step);
            rest = after;
        }
        Ok(steps)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Key(key) if key.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

fn plain_key(text: &str) -> Option<(Step<'_>, &str)> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)).count();
    let (key, rest) = text.split_at_checked(length)?;
    (!key.is_empty()).then_some((Step::Key(key), rest))
}

fn quoted_key(text: &str) -> Option<(Step<'_>, &str)> {
    let (key, rest) = text.strip_prefix('"')?.split_once("\"]")?;
    is_literal(key).then_some((Step::Key(key), rest))
}

fn item(text: &str) -> Option<(Step<'_>, &str)> {
    let (inside, rest) = text.split_once(']')?;
    let (Step::Key(key), value) = plain_key(inside)? else { return None };
    let value = value.strip_prefix('=')?;
    is_literal(value).then_some((Step::Item { key, value }, rest))
}

/// A path has no escapes, so it cannot hold the signs that would need one.
fn is_literal(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| (byte.is_ascii_graphic() || byte == b' ') && !br#""\[]"#.contains(&byte))
}

impl<'a> Json<'a> {
    /// The value at a path. It is null if anything on the way is missing.
    pub fn find(self, path: &[Step<'_>]) -> Self {
        path.iter().fold(self, |json, step| match *step {
            Step::Key(key) => json.step(key),
            Step::Item { key, value } => json.item_with(key, value).map_or(json.missing(), |(_, item)| item),
        })
    }

    /// The keys and positions that [`Edits::set`](super::Edits::set) takes for a path. `None` if a list item on
    /// the way is missing: a map can be made, but an item cannot.
    pub fn locate<'p>(self, path: &[Step<'p>]) -> Option<Vec<Cow<'p, str>>> {
        let mut json = self;
        let mut keys = Vec::with_capacity(path.len());
        for step in path {
            match *step {
                Step::Key(key) if !json.is_object() && step.is_number() && json.step(key).is_null() => {
                    return None;
                }
                Step::Key(key) => {
                    keys.push(key.into());
                    json = json.step(key);
                }
                Step::Item { key, value } => {
                    let (position, item) = json.item_with(key, value)?;
                    keys.push(position.to_string().into());
                    json = item;
                }
            }
        }
        Some(keys)
    }

    fn item_with(self, key: &str, value: &str) -> Option<(usize, Self)> {
        self.items().enumerate().find(|(_, item)| item.get(key).as_text() == Some(value))
    }
}
