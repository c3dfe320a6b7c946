//! The resources that the waker was told to watch.

use wherewhen_client::{Lean, Resource};
use wherewhen_linked::Known;

use super::object::Object;

pub struct WatchedResource {
    /// As `deployments.apps`.
    pub name: String,
    pub holds_rules: bool,
    /// The policy whose own kind of rule object this is. Those get a status.
    pub rules_of: Option<&'static str>,
    /// `None` while the cluster does not have it.
    pub api: Option<ObjectApi>,
    pub is_listed: bool,
}

impl WatchedResource {
    pub fn new(name: &str, holds_rules: bool) -> Self {
        let is_owner = |known: &&Known| {
            holds_rules && known.rule_kind_with_status().is_some_and(|kind| kind.name() == name)
        };
        let rules_of = wherewhen_linked::all().find(is_owner).map(|known| known.linked.name);
        Self { name: name.to_owned(), holds_rules, rules_of, api: None, is_listed: false }
    }
}

/// Only rule objects are read whole; of the others, only the metadata.
#[derive(Clone)]
pub struct ObjectApi {
    pub resource: Resource,
    pub holds_rules: bool,
}

impl ObjectApi {
    /// `None` for an object that is never to be patched.
    pub fn object<const WHOLE: bool>(&self, read: &Lean<WHOLE>) -> Option<Object> {
        let body = WHOLE.then(|| read.body());
        let is_patched = !self.resource.is_never_patched(&read.metadata);
        is_patched.then(|| Object::of(&self.resource.api.kind, &read.metadata, body.as_ref()))
    }
}
