//! An object as the waker reads it. What it has no use for is skipped, since a page of trees could outgrow its memory.

use std::borrow::Cow;
use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ManagedFieldsEntry, OwnerReference, Time};
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::core::{DynamicResourceScope, Resource};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use wherewhen_shared::text::keys;

/// Unless it is `WHOLE`, the API server sends only its metadata.
#[derive(Clone, Debug, Deserialize)]
pub struct Lean<const WHOLE: bool> {
    #[serde(default, deserialize_with = "lean_metadata")]
    pub metadata: ObjectMeta,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

pub type Metadata = Lean<false>;
pub type Whole = Lean<true>;

impl Whole {
    pub fn body(&self) -> Value {
        json!({ "spec": self.spec, "status": self.status })
    }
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
        labels: Option<BTreeMap<String, String>>,
        annotations: Option<BTreeMap<String, String>>,
        owner_references: Option<Vec<OwnerReference>>,
        managed_fields: Option<Vec<Writer>>,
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
    let mut read = Read::deserialize(deserializer)?;
    read.annotations.iter_mut().for_each(|all| all.retain(|key, _| key.starts_with(keys::PREFIX)));
    Ok(ObjectMeta {
        name: read.name,
        namespace: read.namespace,
        uid: read.uid,
        resource_version: read.resource_version,
        generation: read.generation,
        deletion_timestamp: read.deletion_timestamp,
        labels: read.labels,
        annotations: read.annotations,
        owner_references: read.owner_references,
        managed_fields: read.managed_fields.map(|writers| writers.into_iter().map(entry).collect()),
        ..ObjectMeta::default()
    })
}

impl<const WHOLE: bool> Resource for Lean<WHOLE> {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(api: &ApiResource) -> Cow<'_, str> {
        DynamicObject::kind(api)
    }

    fn group(api: &ApiResource) -> Cow<'_, str> {
        DynamicObject::group(api)
    }

    fn version(api: &ApiResource) -> Cow<'_, str> {
        DynamicObject::version(api)
    }

    fn plural(api: &ApiResource) -> Cow<'_, str> {
        DynamicObject::plural(api)
    }

    fn metadata_api() -> bool {
        !WHOLE
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
