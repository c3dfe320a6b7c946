//! What differs between two states of an object, apart from the policies' own bookkeeping.

use std::collections::BTreeSet;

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

fn walk(path: &str, before: &Value, after: &Value, found: &mut Vec<Difference>) {
    match (before, after) {
        (Value::Null, Value::Null) => {}
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            let keys: BTreeSet<_> =
                [before, after].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
            for key in keys {
                let [before, after] = [before, after].map(|holder| holder.get(key).unwrap_or(&Value::Null));
                if !is_bookkeeping(path, key) && before != after {
                    let dot = if path.is_empty() { "" } else { "." };
                    walk(&format!("{path}{dot}{key}"), before, after, found);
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
