//! The little that the waker keeps of an object.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kube::api::ObjectMeta;
use serde_json::Value;
use wherewhen_shared::contract::Family;
use wherewhen_shared::text::keys::PREFIX;

use crate::clock::WallTime;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// Empty for a cluster-wide object.
    pub namespace: Arc<str>,
    /// A position in the list of watched resources.
    pub resource: usize,
    pub name: Arc<str>,
}

impl Key {
    pub fn of(resource: usize, metadata: &ObjectMeta) -> Self {
        let text = |field: &Option<String>| field.as_deref().unwrap_or_default().into();
        Self { namespace: text(&metadata.namespace), resource, name: text(&metadata.name) }
    }
}

/// What one policy has left on an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub family: Family,
    pub due: Option<WallTime>,
    /// The rules in force, between commas.
    pub rules: Box<str>,
    pub has_baseline: bool,
}

impl Stamp {
    fn all_on(metadata: &ObjectMeta) -> Vec<Self> {
        let find = |key: &str| metadata.annotations.as_ref()?.get(key);
        let read = |family: Family| {
            let (due, rules) =
                family.time_keys().map_or((None, None), |keys| (find(keys.due), find(keys.rules)));
            let has_baseline = find(family.baseline()).is_some();
            (due.is_some() || rules.is_some() || has_baseline).then(|| Self {
                family,
                due: due.and_then(|due| due.parse().ok()),
                rules: rules.map_or("", String::as_str).into(),
                has_baseline,
            })
        };
        Family::ALL.into_iter().filter_map(read).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub version: Box<str>,
    pub stamps: Vec<Stamp>,
    /// A hash of what a policy may change: our annotations, and a rule object's status.
    pub managed: u64,
    /// For a rule object, a hash of its spec. Its generation will not do: a new status raises that too.
    pub spec: Option<u64>,
    pub affected_resources: Option<u64>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Summary {
    /// `body` is given for a rule object. `None` for an object that is never to be patched: the
    /// policies pass one that is being deleted, and a ReplicaSet has its Deployment's annotations.
    pub fn of(kind: &str, metadata: &ObjectMeta, body: Option<&Value>) -> Option<Self> {
        let is_controlled =
            metadata.owner_references.iter().flatten().any(|owner| owner.controller == Some(true));
        if metadata.deletion_timestamp.is_some() || kind == "ReplicaSet" && is_controlled {
            return None;
        }
        let ours: Vec<_> =
            metadata.annotations.iter().flatten().filter(|(key, _)| key.starts_with(PREFIX)).collect();
        let status = body.and_then(|body| body.get("status"));
        Some(Self {
            version: metadata.resource_version.as_deref().unwrap_or_default().into(),
            stamps: Stamp::all_on(metadata),
            managed: hash((&ours, status)),
            spec: body.map(|body| hash(body.get("spec"))),
            affected_resources: status.and_then(|status| status.get("affectedResources")?.as_u64()),
        })
    }

    pub fn has_baseline(&self) -> bool {
        self.stamps.iter().any(|stamp| stamp.has_baseline)
    }

    pub fn due_times(&self) -> impl Iterator<Item = WallTime> {
        self.stamps.iter().filter_map(|stamp| stamp.due)
    }

    pub fn is_due(&self, now: WallTime) -> bool {
        self.due_times().any(|due| due <= now)
    }

    pub fn rules_in_force(&self) -> impl Iterator<Item = (Family, &str)> {
        let names =
            self.stamps.iter().flat_map(|stamp| stamp.rules.split(',').map(|name| (stamp.family, name)));
        names.filter(|(_, name)| !name.is_empty())
    }
}
