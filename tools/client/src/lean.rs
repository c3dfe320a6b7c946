//! An object as we read it. What we have no use for is skipped, since a tree takes many times the room of its text.

use std::collections::BTreeMap;
use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ManagedFieldsEntry, OwnerReference, Time};
use kube::api::ObjectMeta;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use wherewhen_shared::text::{keys, limits};

/// Labels, or our annotations. Only a forger writes more.
const MOST_ENTRIES: usize = 10_000;

/// It has only metadata, unless its resource is read whole.
#[derive(Clone, Debug, Deserialize)]
pub struct Lean {
    #[serde(default, deserialize_with = "lean_metadata")]
    pub metadata: ObjectMeta,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

impl Lean {
    /// A part that is larger or deeper than a rule's stays text, which still shows when it changes.
    pub fn body(&self) -> Value {
        let read = |part: &Option<Box<RawValue>>| {
            let text = part.as_deref()?.get();
            let tree =
                (text.len() <= limits::RULE_OBJECT_BYTES).then(|| serde_json::from_str::<Value>(text).ok());
            Some(tree.flatten().unwrap_or_else(|| text.into()))
        };
        json!({ "spec": read(&self.spec), "status": read(&self.status) })
    }
}

/// Reads the first entries of a map whose keys have this prefix.
struct Entries(&'static str);

impl<'d> Visitor<'d> for Entries {
    type Value = Option<BTreeMap<String, String>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of strings")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_map<M: MapAccess<'d>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut kept = BTreeMap::new();
        while let Some((key, value)) = map.next_entry::<String, String>()? {
            if key.starts_with(self.0) && kept.len() < MOST_ENTRIES {
                kept.insert(key, value);
            }
        }
        Ok(Some(kept))
    }
}

fn labels<'d, D: Deserializer<'d>>(deserializer: D) -> Result<Option<BTreeMap<String, String>>, D::Error> {
    deserializer.deserialize_any(Entries(""))
}

fn our_annotations<'d, D: Deserializer<'d>>(
    deserializer: D,
) -> Result<Option<BTreeMap<String, String>>, D::Error> {
    deserializer.deserialize_any(Entries(keys::PREFIX))
}

fn lean_metadata<'d, D: Deserializer<'d>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Read {
        name: Option<String>,
        namespace: Option<String>,
        uid: Option<String>,
        resource_version: Option<String>,
        generation: Option<i64>,
        deletion_timestamp: Option<Time>,
        #[serde(default, deserialize_with = "labels")]
        labels: Option<BTreeMap<String, String>>,
        #[serde(default, deserialize_with = "our_annotations")]
        annotations: Option<BTreeMap<String, String>>,
        owner_references: Option<Vec<Owner>>,
        managed_fields: Option<Vec<Writer>>,
    }
    #[derive(Deserialize)]
    struct Owner {
        kind: String,
        controller: Option<bool>,
    }
    #[derive(Deserialize)]
    struct Writer {
        manager: Option<String>,
        subresource: Option<String>,
        time: Option<Time>,
    }
    let entry = |Writer { manager, subresource, time }| ManagedFieldsEntry {
        manager,
        subresource,
        time,
        ..ManagedFieldsEntry::default()
    };
    let read = Read::deserialize(deserializer)?;
    let controller = read.owner_references.into_iter().flatten().find(|owner| owner.controller == Some(true));
    Ok(ObjectMeta {
        name: read.name,
        namespace: read.namespace,
        uid: read.uid,
        resource_version: read.resource_version,
        generation: read.generation,
        deletion_timestamp: read.deletion_timestamp,
        labels: read.labels,
        annotations: read.annotations,
        owner_references: controller.map(|Owner { kind, controller }| {
            vec![OwnerReference { kind, controller, ..OwnerReference::default() }]
        }),
        managed_fields: read.managed_fields.map(|writers| writers.into_iter().map(entry).collect()),
        ..ObjectMeta::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_that_is_too_large_or_too_deep_is_not_made_a_tree() {
        let (large, deep) = (format!("[{}0]", "0,".repeat(40_000)), "[".repeat(200) + &"]".repeat(200));
        for (spec, is_tree) in [("[0]", true), (&large, false), (&deep, false)] {
            let object: Lean = serde_json::from_str(&format!(r#"{{"spec":{spec}}}"#)).unwrap();
            assert_eq!(object.body()["spec"], if is_tree { json!([0]) } else { json!(spec) });
        }
    }
}
