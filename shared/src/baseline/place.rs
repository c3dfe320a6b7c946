//! Addresses of fields, which stay valid when a list is reordered.

use std::fmt::Write;

use serde_json::{Map, Value};

#[derive(Clone, Debug)]
enum Step {
    Key(String),
    /// The item of a list whose `key` member is `name`. A working copy may hold a long list as a map by name.
    Item {
        key: &'static str,
        name: String,
    },
}

impl Step {
    fn position(&self, list: &[Value]) -> Option<usize> {
        let Self::Item { key, name } = self else { return None };
        list.iter().position(|item| item.get(key).and_then(Value::as_str) == Some(name))
    }

    fn get<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Item { name, .. } if value.is_object() => value.get(name),
            Self::Item { .. } => value.get(self.position(value.as_array()?)?),
        }
    }

    fn get_mut<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value> {
        match self {
            Self::Key(key) => value.get_mut(key),
            Self::Item { name, .. } if value.is_object() => value.get_mut(name),
            Self::Item { .. } => value.get_mut(self.position(value.as_array()?)?),
        }
    }

    /// `None` if the value is of another shape than this step needs.
    fn make<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value> {
        match self {
            Self::Key(key) => {
                if value.is_null() {
                    *value = Map::new().into();
                }
                Some(value.as_object_mut()?.entry(key).or_insert(Value::Null))
            }
            Self::Item { name, .. } if value.is_object() => value.get_mut(name),
            Self::Item { key, name } => {
                if value.is_null() {
                    *value = Value::Array(Vec::new());
                }
                let list = value.as_array_mut()?;
                let position = self.position(list).unwrap_or_else(|| {
                    list.push(Map::from_iter([((*key).to_owned(), name.as_str().into())]).into());
                    list.len() - 1
                });
                list.get_mut(position)
            }
        }
    }
}

/// Only code makes a place. A record is looked up by a place's [`id`](Self::id) and is never read as a
/// path, so a forged record reaches no other field.
#[derive(Clone, Debug, Default)]
pub struct Place(Vec<Step>);

impl Place {
    pub fn new(keys: &[&str]) -> Self {
        Self::default().keys(keys)
    }

    pub fn keys(&self, keys: &[&str]) -> Self {
        Self(self.0.iter().cloned().chain(keys.iter().map(|key| Step::Key((*key).to_owned()))).collect())
    }

    pub fn item(mut self, key: &'static str, name: &str) -> Self {
        self.0.push(Step::Item { key, name: name.to_owned() });
        self
    }

    /// As `containers[app].resources.limits.cpu`.
    pub fn id(&self) -> String {
        let mut id = String::new();
        for step in &self.0 {
            let _ = match step {
                Step::Key(key) if id.is_empty() => write!(id, "{key}"),
                Step::Key(key) => write!(id, ".{key}"),
                Step::Item { name, .. } => write!(id, "[{name}]"),
            };
        }
        id
    }

    /// The maps, lists and items that enclose this place, innermost first.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = Self> {
        (1..self.0.len()).rev().map(|length| Self(self.0.iter().take(length).cloned().collect()))
    }

    pub fn get<'v>(&self, root: &'v Value) -> Option<&'v Value> {
        self.0.iter().try_fold(root, |value, step| step.get(value)).filter(|value| !value.is_null())
    }

    /// Whether the place could be reached.
    pub(super) fn set(&self, root: &mut Value, value: Value) -> bool {
        self.0.iter().try_fold(root, |value, step| step.make(value)).map(|slot| *slot = value).is_some()
    }

    pub(super) fn remove(&self, root: &mut Value) {
        let Some((last, way)) = self.0.split_last() else { return };
        match (way.iter().try_fold(root, |value, step| step.get_mut(value)), last) {
            (Some(Value::Object(map)), Step::Key(key) | Step::Item { name: key, .. }) => {
                drop(map.remove(key))
            }
            (Some(Value::Array(list)), _) => drop(last.position(list).map(|position| list.remove(position))),
            _ => {}
        }
    }

    /// Whether an empty container is here. An item that holds only its name is empty.
    pub(super) fn is_hollow(&self, root: &Value) -> bool {
        match self.get(root) {
            Some(Value::Object(map)) => {
                map.len() == usize::from(matches!(self.0.last(), Some(Step::Item { .. })))
            }
            Some(Value::Array(list)) => list.is_empty(),
            _ => false,
        }
    }
}
