//! The cluster of a preview: what was given, and what has been admitted since.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use wherewhen_shared::kubernetes::cluster::{Cluster, Kind, Query, Snapshot};

use crate::documents::text_at;
use crate::policies::Grant;

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Default)]
struct Contents {
    objects: Snapshot,
    /// Namespaces that a policy asked for, and that no input holds.
    assumed: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct State(Arc<Mutex<Contents>>);

impl State {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn store(&self, object: &Value) {
        match as_stored_namespace(object) {
            Some(namespace) => self.contents().objects.insert(&namespace),
            None => self.contents().objects.insert(object),
        }
    }

    pub fn stored(&self, object: &Value) -> Option<String> {
        self.contents().objects.stored(object).map(str::to_owned)
    }

    /// As JSON. One that no input holds has only the label that every Namespace has.
    pub fn namespace(&self, name: &str) -> String {
        let stored = self.contents().objects.get(Query::new(Kind::NAMESPACE, None, &[]), name).ok().flatten();
        stored.unwrap_or_else(|| {
            let name = Value::from(name);
            format!(r#"{{"metadata":{{"name":{name},"labels":{{"{NAME_LABEL}":{name}}}}}}}"#)
        })
    }

    pub fn assumed_namespaces(&self) -> BTreeSet<String> {
        self.contents().assumed.clone()
    }

    pub fn view(&self, grants: &[Grant]) -> Arc<View> {
        Arc::new(View { state: self.clone(), grants: grants.to_vec() })
    }
}

/// A Namespace with the label that the API server adds; `None` for any other object.
pub fn as_stored_namespace(object: &Value) -> Option<Value> {
    let mut namespace = ((text_at(object, "/apiVersion"), text_at(object, "/kind")) == ("v1", "Namespace"))
        .then(|| object.clone())?;
    let labels = namespace.get_mut("metadata")?.as_object_mut()?.entry("labels").or_insert(Value::Null);
    let mut all = labels.as_object().cloned().unwrap_or_default();
    all.insert(NAME_LABEL.to_owned(), text_at(object, "/metadata/name").into());
    *labels = all.into();
    Some(namespace)
}

/// What one policy may read.
pub struct View {
    state: State,
    grants: Vec<Grant>,
}

impl View {
    fn allow(&self, kind: Kind<'_>) -> Result<(), String> {
        let is_granted = self
            .grants
            .iter()
            .any(|grant| (grant.api_version.as_str(), grant.kind.as_str()) == (kind.api_version, kind.kind));
        if is_granted { Ok(()) } else { Err("the policy's contextAwareResources do not allow it".to_owned()) }
    }
}

impl Cluster for View {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        self.allow(query.kind)?;
        self.state.contents().objects.list(query)
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        self.allow(query.kind)?;
        let found = self.state.contents().objects.get(query, name)?;
        if found.is_some() || query.kind != Kind::NAMESPACE {
            return Ok(found);
        }
        self.state.contents().assumed.insert(name.to_owned());
        Ok(Some(self.state.namespace(name)))
    }
}
