//! A cluster held in memory, for previews and tests.

use std::collections::BTreeMap;

use serde_json::Value;

use super::query::{Cluster, Query};
use crate::json::text_at;
use crate::kubernetes::request::group_of;

/// Group, kind, namespace and name. Without a version, as in a real cluster.
type Key = [String; 4];

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    objects: BTreeMap<Key, String>,
}

fn key_of(object: &Value) -> Key {
    let text = |pointer| text_at(object, pointer);
    [group_of(text("/apiVersion")), text("/kind"), text("/metadata/namespace"), text("/metadata/name")]
        .map(str::to_owned)
}

fn key_in(query: Query<'_>, name: &str) -> Key {
    [group_of(query.kind.api_version), query.kind.kind, query.namespace.unwrap_or_default(), name]
        .map(str::to_owned)
}

impl Snapshot {
    /// Stores the object, in place of any earlier one of its kind and name.
    pub fn insert(&mut self, object: &Value) {
        self.objects.insert(key_of(object), serde_json::to_string(object).unwrap_or_default());
    }

    /// The stored object of the same kind and name, as JSON.
    pub fn stored(&self, object: &Value) -> Option<&str> {
        self.objects.get(&key_of(object)).map(String::as_str)
    }
}

impl<'a> FromIterator<&'a Value> for Snapshot {
    fn from_iter<I: IntoIterator<Item = &'a Value>>(objects: I) -> Self {
        let mut snapshot = Self::default();
        objects.into_iter().for_each(|object| snapshot.insert(object));
        snapshot
    }
}

impl Cluster for Snapshot {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        let first = key_in(query, "");
        let compared = if query.namespace.is_some() { 3 } else { 2 };
        let found = self
            .objects
            .range(first.clone()..)
            .take_while(|(key, _)| key.get(..compared) == first.get(..compared));
        Ok(format!(
            r#"{{"items":[{}]}}"#,
            found.map(|(_, object)| object.as_str()).collect::<Vec<_>>().join(",")
        ))
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        Ok(self.objects.get(&key_in(query, name)).cloned())
    }
}
