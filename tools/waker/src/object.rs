//! The little that the waker keeps of an object.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kube::api::ObjectMeta;
use serde_json::Value;

const PREFIX: &str = "wherewhen.policy/";

/// The two time policies, the more urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Scaling,
    Annotations,
}

impl Family {
    pub const ALL: [Self; 2] = [Self::Scaling, Self::Annotations];

    fn name(self) -> &'static str {
        match self {
            Self::Scaling => "scaling",
            Self::Annotations => "annotations",
        }
    }
}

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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub version: Box<str>,
    /// In Unix milliseconds. This and the rules in force are in the order of [`Family::ALL`].
    pub due: [Option<i64>; 2],
    pub rules: [Box<str>; 2],
    pub has_baseline: bool,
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
        let ours: Vec<_> = metadata
            .annotations
            .iter()
            .flatten()
            .filter_map(|(key, value)| Some((key.strip_prefix(PREFIX)?, value.as_str())))
            .collect();
        let find = |family: Family, suffix| {
            ours.iter()
                .find(|(key, _)| key.strip_suffix(suffix) == Some(family.name()))
                .map(|(_, value)| *value)
        };
        let due = |family| {
            Some(chrono::DateTime::parse_from_rfc3339(find(family, "-due")?).ok()?.timestamp_millis())
        };
        let status = body.and_then(|body| body.get("status"));
        Some(Self {
            version: metadata.resource_version.as_deref().unwrap_or_default().into(),
            due: Family::ALL.map(due),
            rules: Family::ALL.map(|family| find(family, "-rules").unwrap_or_default().into()),
            has_baseline: ours.iter().any(|(key, _)| key.ends_with("-baseline")),
            managed: hash((&ours, status)),
            spec: body.map(|body| hash(body.get("spec"))),
            affected_resources: status.and_then(|status| status.get("affectedResources")?.as_u64()),
        })
    }

    pub fn is_due(&self, now: i64) -> bool {
        self.first_due_after(i64::MIN).is_some_and(|due| due <= now)
    }

    pub fn first_due_after(&self, instant: i64) -> Option<i64> {
        self.due.into_iter().flatten().filter(|due| *due > instant).min()
    }

    pub fn rules_in_force(&self) -> impl Iterator<Item = (Family, &str)> {
        let names = Family::ALL
            .into_iter()
            .zip(&self.rules)
            .flat_map(|(family, list)| list.split(',').map(move |name| (family, name)));
        names.filter(|(_, name)| !name.is_empty())
    }
}
