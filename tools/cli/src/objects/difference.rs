//! What differs between two states of an object, apart from the policies' own bookkeeping.

use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::text::keys;

const ANNOTATIONS: &str = "metadata.annotations";

/// `null` is an absent field.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub field: String,
    pub from: Value,
    pub to: Value,
}

pub fn between(before: &Value, after: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk("", before, after, &mut found);
    found
}

fn is_bookkeeping(path: &str, key: &str) -> bool {
    match path {
        "" => key == "status",
        "metadata" => matches!(key, "resourceVersion" | "generation" | "managedFields"),
        ANNOTATIONS => key == keys::SUSPEND_UNTIL || wherewhen_installed::is_bookkeeping(key),
        _ => false,
    }
}

/// Each key in order, with its value in both maps.
fn members_of_either<'v>(
    before: &'v Value,
    after: &'v Value,
) -> impl Iterator<Item = (&'v str, &'v Value, &'v Value)> {
    let [mut before, mut after] = [before, after].map(|map| map.as_object().into_iter().flatten().peekable());
    std::iter::from_fn(move || {
        let (key, _) =
            [before.peek(), after.peek()].into_iter().flatten().copied().min_by_key(|(key, _)| *key)?;
        let [before, after] = [&mut before, &mut after].map(|members| {
            members.next_if(|(next, _)| *next == key).map_or(&Value::Null, |(_, value)| value)
        });
        Some((key.as_str(), before, after))
    })
}

fn walk(path: &str, before: &Value, after: &Value, found: &mut Vec<Difference>) {
    match (before, after) {
        (Value::Null, Value::Null) => {}
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            for (key, before, after) in members_of_either(before, after) {
                if before != after && !is_bookkeeping(path, key) {
                    let dot = if path.is_empty() { "" } else { "." };
                    walk(&[path, dot, key].concat(), before, after, found);
                }
            }
        }
        (Value::Array(earlier), Value::Array(later)) if earlier.len() == later.len() => {
            for (position, (before, after)) in
                earlier.iter().zip(later).enumerate().filter(|(_, (a, b))| a != b)
            {
                let name = before
                    .get("name")
                    .and_then(Value::as_str)
                    .map_or_else(|| position.to_string(), str::to_owned);
                walk(&format!("{path}[{name}]"), before, after, found);
            }
        }
        _ => found.push(Difference { field: path.to_owned(), from: before.clone(), to: after.clone() }),
    }
}
