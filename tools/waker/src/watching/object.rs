//! The little that the waker keeps of an object.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;
use wherewhen_client::{Lean, Resource};
use wherewhen_installed::{InstallAnnotations, InstallId};
use wherewhen_shared::json::Document;
use wherewhen_shared::rules::{Aim, Observed};
use wherewhen_shared::text::keys;

use super::labels::KeptLabels;
use super::record::RecordBrief;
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

/// Whether an install will act on the annotations that it seems to have left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstallStatus {
    Active,
    /// The object's controller has copied them from an object that the install is sent.
    Copied,
    Monitoring,
    /// The install is gone, and had overridden nothing.
    Gone,
}

/// What one install's annotations say of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstallState {
    pub id: InstallId,
    pub due: Option<WallTime>,
    /// The rules in force, between commas.
    pub rules: Box<str>,
    pub has_baseline: bool,
    pub record: RecordBrief,
    pub status: InstallStatus,
}

impl InstallState {
    /// An owner can write thousands. Only the first few keep their details.
    fn all_in(annotations: &BTreeMap<&str, &str>) -> Vec<Self> {
        const MOST_OF_A_POLICY: usize = 16;
        const MOST_IN_DETAIL: usize = 4;
        const MOST_BYTES_OF_RULES: usize = 2048;
        let all = InstallAnnotations::all_in(annotations);
        let by_policy = all.chunk_by(|a, b| a.id.policy == b.id.policy);
        let mut room = MOST_BYTES_OF_RULES;
        let mut states = Vec::new();
        for written in by_policy.flat_map(|installs| installs.iter().take(MOST_OF_A_POLICY)) {
            let mut rules = written.rules;
            if rules.len() > room {
                let within = rules.get(..rules.floor_char_boundary(room)).unwrap_or_default();
                rules = within.rsplit_once(',').map_or("", |(whole_names, _)| whole_names);
            }
            room -= rules.len();
            states.push(Self {
                id: written.id.clone(),
                due: written.due.and_then(|due| due.parse().ok()),
                rules: rules.into(),
                has_baseline: written.baseline.is_some(),
                record: if states.len() < MOST_IN_DETAIL {
                    RecordBrief::of(written)
                } else {
                    RecordBrief::default()
                },
                status: InstallStatus::Active,
            });
        }
        states.sort_by(|a, b| a.id.cmp(&b.id));
        states.shrink_to_fit();
        states
    }

    pub fn rules_in_force(&self) -> impl Iterator<Item = &str> {
        self.rules.split(',').filter(|name| !name.is_empty())
    }
}

/// What is kept of a rule object, beside its metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleObject {
    /// A hash. Its generation will not do, since a new status raises that too.
    pub spec: u64,
    pub aim: Aim,
    /// As JSON, or empty if it has none or one that is too long to keep.
    pub selector: Box<str>,
    /// A hash of `status.observed`, where an owner could write anything.
    pub observed: Option<u64>,
    pub affected_resources: Option<u64>,
}

impl RuleObject {
    fn of(body: &Value) -> Self {
        const LONGEST_SELECTOR: usize = 2048;
        let selector = body.pointer("/spec/selector").map(Value::to_string);
        let observed = body.pointer("/status/observed").and_then(|stored| Observed::deserialize(stored).ok());
        Self {
            spec: hash(body.get("spec")),
            aim: body.get("spec").map(Aim::of).unwrap_or_default(),
            selector: selector.filter(|text| text.len() <= LONGEST_SELECTOR).unwrap_or_default().into(),
            observed: observed.as_ref().map(hash),
            affected_resources: body.pointer("/status/affectedResources").and_then(Value::as_u64),
        }
    }

    /// A test of whether the rule may be for an object, as far as its selector goes.
    pub fn may_select(&self) -> impl Fn(&Object) -> bool {
        let selector = Document::parse(&*self.selector).ok();
        move |object| {
            let known = selector.as_ref().zip(object.labels.as_ref());
            known.is_none_or(|(selector, labels)| labels.are_selected_by(selector.root()))
        }
    }
}

/// A hash of a policy's name and a rule object's. Each object may match a hundred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleTag(u64);

impl RuleTag {
    pub fn of(policy: &str, name: &str) -> Self {
        Self(hash((policy, name)))
    }
}

/// An object's controller, as far as it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controller {
    CopiesAnnotations,
    Other,
}

/// Each `u64` is a hash, which only tells whether that part has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    pub uid: Box<str>,
    pub version: Box<str>,
    pub generation: Option<i64>,
    /// `None` if they are too long to keep.
    pub labels: Option<KeptLabels>,
    pub controller: Option<Controller>,
    pub installs: Vec<InstallState>,
    pub rule: Option<Box<RuleObject>>,
    /// Who wrote it, and when, but for its status. An HPA has no generation, and annotations raise none.
    pub writes: u64,
    /// Like `writes`, without scaling.
    pub edits: u64,
    /// All that decides which rules apply: its identity, its labels and its suspension.
    pub inputs: u64,
    /// What a policy may change: our annotations, and a rule object's status.
    pub managed: u64,
    /// Its kind and name, as `Deployment/web`.
    pub reference: u64,
    /// The `reference` of the object that a policy has read to decide on this one.
    pub dependency: Option<u64>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Object {
    /// `None` for an object that is never to be patched.
    pub fn read(resource: &Resource, read: &Lean) -> Option<Self> {
        let body = resource.is_read_whole.then(|| read.body());
        let is_patched = !resource.is_never_patched(&read.metadata);
        is_patched.then(|| Self::of(&resource.api.kind, &read.metadata, body.as_ref()))
    }

    /// `body` is given for a rule object.
    pub fn of(kind: &str, metadata: &ObjectMeta, body: Option<&Value>) -> Self {
        let controller =
            metadata.owner_references.iter().flatten().find(|owner| owner.controller == Some(true));
        let controller = controller.map(|owner| {
            let copies = wherewhen_linked::autoscalers()
                .any(|one| one.copies_annotations && one.resource.kind == owner.kind);
            if copies { Controller::CopiesAnnotations } else { Controller::Other }
        });
        let annotations = metadata.annotations.iter().flatten().filter(|(key, _)| *key != keys::PROBE);
        let annotations: BTreeMap<_, _> =
            annotations.map(|(key, value)| (key.as_str(), value.as_str())).collect();
        let writes = (metadata.managed_fields.iter().flatten())
            .filter(|writer| writer.subresource.as_deref() != Some("status"))
            .map(|writer| (&writer.subresource, &writer.manager, writer.time.as_ref().map(|time| time.0)));
        let edits = writes.clone().filter(|(subresource, ..)| subresource.is_none());
        Self {
            uid: metadata.uid.as_deref().unwrap_or_default().into(),
            version: metadata.resource_version.as_deref().unwrap_or_default().into(),
            generation: metadata.generation,
            labels: KeptLabels::of(metadata.labels.as_ref()),
            controller,
            installs: InstallState::all_in(&annotations),
            rule: body.map(|body| Box::new(RuleObject::of(body))),
            edits: hash(edits.collect::<Vec<_>>()),
            writes: hash(writes.collect::<Vec<_>>()),
            inputs: hash((
                &metadata.uid,
                &metadata.labels,
                keys::OWNERS_WISHES.map(|key| annotations.get(key)),
            )),
            managed: hash((&annotations, body.and_then(|body| body.get("status")))),
            reference: hash(format!("{kind}/{}", metadata.name.as_deref().unwrap_or_default())),
            dependency: wherewhen_installed::dependency(&annotations).map(hash),
        }
    }

    pub fn active_installs(&self) -> impl Iterator<Item = &InstallState> + Clone {
        self.installs.iter().filter(|install| install.status == InstallStatus::Active)
    }

    /// Those that have annotated this very object.
    pub fn own_installs(&self) -> impl Iterator<Item = &InstallState> {
        self.installs.iter().filter(|install| install.status != InstallStatus::Copied)
    }

    pub fn has_baseline(&self) -> bool {
        self.own_installs().any(|install| install.has_baseline)
    }

    /// Those whose overrides may change what its pods request.
    pub fn installs_changing_requests(&self) -> impl Iterator<Item = &InstallState> {
        let changes_requests = |id: &InstallId| id.spec().is_some_and(|spec| spec.changes_requests);
        self.own_installs().filter(move |install| install.has_baseline && changes_requests(&install.id))
    }

    pub fn due_times(&self) -> impl Iterator<Item = WallTime> {
        self.installs.iter().filter_map(|install| install.due)
    }

    /// The earliest that an install will act on.
    pub fn due(&self) -> Option<WallTime> {
        self.active_installs().filter_map(|install| install.due).min()
    }

    pub fn is_due(&self, now: WallTime) -> bool {
        self.due().is_some_and(|due| due <= now)
    }

    /// Each with its policy's name.
    pub fn rules_in_force(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.own_installs().flat_map(|install| install.rules_in_force().map(|name| (install.id.policy, name)))
    }

    /// Whether two instances of one policy have annotated it, so that one may be waiting for the other's field.
    pub fn has_several_instances(&self) -> bool {
        self.installs.windows(2).any(|pair| matches!(pair, [a, b] if a.id.policy == b.id.policy))
    }

    pub fn rule_spec(&self) -> Option<u64> {
        self.rule.as_ref().map(|rule| rule.spec)
    }
}
