//! What a policy may ask of the cluster.

use crate::contract::Resource;
use crate::json::Json;
use crate::kubernetes::request::{Request, group_of};
use crate::reading::Input;
use crate::text::names;

/// A kind of object at one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
}

impl<'a> Kind<'a> {
    pub const NAMESPACE: Self = Self::of(Resource::NAMESPACE);

    pub const fn of(resource: Resource) -> Self {
        Self { api_version: resource.api_version, kind: resource.kind }
    }

    /// The `apiVersion` and `kind` of a settings map.
    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        let api_version = input.get("apiVersion").required().name(names::list_item);
        let kind = input.get("kind").required().name(names::id_part);
        Some(Self { api_version: api_version?, kind: kind? })
    }

    /// At any version.
    pub fn is_kind_of(self, request: &Request<'_>) -> bool {
        request.is(group_of(self.api_version), self.kind)
    }

    /// At any version.
    pub fn describes(self, object: Json<'_>) -> bool {
        group_of(object.get("apiVersion").str_or_empty()) == group_of(self.api_version)
            && object.get("kind").as_str() == Some(self.kind)
    }
}

/// The host keeps a watch for each distinct list for good, so nothing in a query may come from a
/// user's object, except its namespace.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub kind: Kind<'a>,
    /// `None` for all namespaces, and for cluster-wide kinds.
    pub namespace: Option<&'a str>,
    /// A way to save work that a [`Cluster`] may ignore, so callers filter again.
    pub label_selector: Option<&'a str>,
    /// The dotted paths that the caller reads. `metadata` always comes.
    pub fields: &'a [&'a str],
}

impl<'a> Query<'a> {
    pub fn new(kind: Kind<'a>, namespace: Option<&'a str>, fields: &'a [&'a str]) -> Self {
        Self { kind, namespace, label_selector: None, fields }
    }
}

/// Answers are JSON text, and errors are the cause in words.
pub trait Cluster {
    /// `{"items": [...]}`, in no particular order.
    fn list(&self, query: Query<'_>) -> Result<String, String>;

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String>;
}
