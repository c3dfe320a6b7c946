//! The cluster as the policies read it: what was given or admitted, or else a live one's objects, each read once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use wherewhen_installed::Grant;
use wherewhen_shared::kubernetes::cluster::{Cluster, Kind, Query, Snapshot};
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::text::keys;

use crate::input::documents::text_at;
use crate::input::live::Live;
use crate::input::packed::{Packed, unpack_all};

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Default)]
struct Contents {
    objects: Snapshot,
    /// Namespaces that a policy asked for, and that no input holds.
    assumed: BTreeSet<String>,
    live: Option<Arc<Live>>,
    /// By kind, namespace and name, the last two of which may be empty.
    reads: BTreeMap<[String; 4], Result<(), String>>,
}

#[derive(Clone, Default)]
pub struct State(Arc<Mutex<Contents>>);

impl State {
    pub fn of(live: Arc<Live>) -> Self {
        Self(Arc::new(Mutex::new(Contents { live: Some(live), ..Contents::default() })))
    }

    /// Brings a live cluster's answer in. Without a `name`, that is a list.
    fn fetch(&self, query: Query<'_>, name: Option<&str>) -> Result<(), String> {
        let Contents { live: Some(live), reads, objects, .. } = &mut *self.contents() else { return Ok(()) };
        let key = [
            query.kind.api_version,
            query.kind.kind,
            query.namespace.unwrap_or_default(),
            name.unwrap_or_default(),
        ];
        let key = key.map(str::to_owned);
        if let Some(earlier) = reads.get(&key) {
            return earlier.clone();
        }
        // Before the first install there are no rule objects, and the chart has yet to bring their CRDs.
        let group = group_of(query.kind.api_version);
        if group == keys::GROUP && live.catalog.get(group, query.kind.kind).is_none() {
            return Ok(());
        }
        let read = live.catalog.at_version(query.kind).and_then(|kind| match name {
            Some(name) => Ok(live.get(&kind, query.namespace, name)?.iter().map(Packed::of).collect()),
            None => live.list(&kind, query.namespace),
        });
        // What was stored in place of the cluster's object stands.
        let keep = |found| {
            unpack_all(found)
                .filter(|object| !reads.contains_key(&key_of(object)))
                .for_each(|object| objects.insert(&object))
        };
        let outcome = read.map(keep).map_err(|error| format!("{error:#}"));
        reads.insert(key, outcome.clone());
        outcome
    }

    pub fn failed_reads(&self) -> BTreeSet<String> {
        self.contents().reads.values().filter_map(|read| read.clone().err()).collect()
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn store(&self, object: &Value) {
        match as_stored_namespace(object) {
            Some(namespace) => self.contents().objects.insert(&namespace),
            None => self.contents().objects.insert(object),
        }
    }

    /// Stores an object in place of the live cluster's.
    pub fn replace(&self, object: &Value) {
        self.contents().reads.insert(key_of(object), Ok(()));
        self.store(object);
    }

    /// A live cluster that cannot be read shows in [`Self::failed_reads`].
    pub fn stored(&self, object: &Value) -> Option<String> {
        let [api_version, kind, namespace, name] = key_of(object);
        let kind = Kind { api_version: &api_version, kind: &kind };
        let namespace = Some(namespace.as_str()).filter(|name| !name.is_empty());
        self.fetch(Query::new(kind, namespace, &[]), Some(&name)).ok()?;
        self.contents().objects.stored(object).map(str::to_owned)
    }

    /// As JSON. One that no input holds has only the label that every Namespace has.
    pub fn namespace(&self, name: &str) -> String {
        let query = Query::new(Kind::NAMESPACE, None, &[]);
        let stored = self.fetch(query, Some(name)).and_then(|()| self.contents().objects.get(query, name));
        let stored = stored.ok().flatten();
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

fn key_of(object: &Value) -> [String; 4] {
    ["/apiVersion", "/kind", "/metadata/namespace", "/metadata/name"].map(|at| text_at(object, at).to_owned())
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
        self.state.fetch(query, None)?;
        self.state.contents().objects.list(query)
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        self.allow(query.kind)?;
        self.state.fetch(query, Some(name))?;
        let found = self.state.contents().objects.get(query, name)?;
        if found.is_some() || query.kind != Kind::NAMESPACE {
            return Ok(found);
        }
        self.state.contents().assumed.insert(name.to_owned());
        Ok(Some(self.state.namespace(name)))
    }
}
