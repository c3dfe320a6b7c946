//! Which paths may be declared, and how two of them lie to each other.

use std::borrow::Cow;
use std::fmt::Write;

use wherewhen_shared::json::Json;
use wherewhen_shared::json::Step::{self, Item, Key};
use wherewhen_shared::text::{keys, names};

/// The error goes on from the quoted text.
pub fn parse(text: &str) -> Result<Vec<Step<'_>>, String> {
    let path = Step::parse_path(text)?;
    let is_position = |step: &Step<'_>| matches!(step, Key(key) if step.is_number() && !text.contains(&format!("[\"{key}\"]")));
    let problem = match path.as_slice() {
        [Key("status"), ..] => "is under status, which is for the object's controller to write".to_owned(),
        [Key("apiVersion" | "kind"), ..] => "is part of what identifies the object".to_owned(),
        [Key("metadata"), Key("labels" | "annotations"), Key(key)] if is_our_own(key) => {
            format!("is under {}, which the policies keep for themselves", keys::PREFIX)
        }
        [Key("metadata"), Key(among @ ("labels" | "annotations")), Key(key)] => {
            let check = if *among == "labels" { names::label_key } else { names::annotation_key };
            return check(key).map(|()| path.clone()).map_err(|rule| format!("has a key that is not valid: {rule}"));
        }
        [Key("metadata"), ..] => {
            r#"is under metadata, where only one label or annotation may be named, as in metadata.labels["example.com/tier"]"#
                .to_owned()
        }
        steps if steps.iter().any(is_position) => {
            r#"has a position in a list, which changes when the list does; name the item, as in [name=web], or quote a map's key, as in ["80"]"#.to_owned()
        }
        [.., Item { .. }] => "ends at a list item; go on to one of its fields".to_owned(),
        [.., Item { key, .. }, Key(last)] if key == last => {
            "ends at the key that finds its item, which could then not be found again".to_owned()
        }
        _ => return Ok(path),
    };
    Err(problem)
}

/// The keys and positions for an edit. Past the last list item every step is a map's key, even one that is a number.
pub fn locate<'p>(path: &[Step<'p>], object: Json<'_>) -> Option<Vec<Cow<'p, str>>> {
    let in_lists = path.iter().rposition(|step| matches!(step, Item { .. })).map_or(0, |last| last + 1);
    let (to_item, rest) = path.split_at_checked(in_lists)?;
    let mut keys = object.locate(to_item)?;
    keys.extend(rest.iter().map(|(Key(key) | Item { key, .. })| Cow::from(*key)));
    Some(keys)
}

fn is_our_own(key: &str) -> bool {
    key.to_ascii_lowercase().starts_with(keys::PREFIX)
}

pub fn is_in_metadata(path: &[Step<'_>]) -> bool {
    path.first() == Some(&Key("metadata"))
}

/// The key, for the path of a label.
pub fn label_of<'p>(path: &[Step<'p>]) -> Option<&'p str> {
    match path {
        [Key("metadata"), Key("labels"), Key(key)] => Some(key),
        _ => None,
    }
}

/// Whether a write to one may change the other: one lies within the other, or they may pick the same list item.
pub fn may_overlap(one: &[Step<'_>], other: &[Step<'_>]) -> bool {
    match one.iter().zip(other).find(|(a, b)| a != b) {
        None => true,
        Some((Item { key: a, .. }, Item { key: b, .. })) => a != b,
        Some(_) => false,
    }
}

/// The same for every spelling of a path, and different for different paths.
pub fn id(path: &[Step<'_>]) -> String {
    let mut id = String::new();
    for step in path {
        let _ = match step {
            Key(key) if key.contains('.') => write!(id, "[\"{key}\"]"),
            Key(key) if id.is_empty() => write!(id, "{key}"),
            Key(key) => write!(id, ".{key}"),
            Item { key, value } => write!(id, "[{key}={value}]"),
        };
    }
    id
}
