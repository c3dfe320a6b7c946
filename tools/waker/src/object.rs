//! The little that the waker keeps of an object.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;
use wherewhen_shared::baseline::Marks;
use wherewhen_shared::contract::{Answer, Family};
use wherewhen_shared::json::Document;
use wherewhen_shared::rules::{Aim, Observed};
use wherewhen_shared::text::keys;

use crate::clock::WallTime;
use crate::holding::Holding;
use crate::install::InstallId;
use crate::labels::KeptLabels;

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

    /// As `deployments.apps shop/web`.
    pub fn title(&self, resource_name: &str) -> String {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        format!("{resource_name} {}{slash}{}", self.namespace, self.name)
    }

    /// For a command line, as `deployments.apps/web -n shop`.
    pub fn as_arguments(&self, resource_name: &str) -> String {
        let flag = if self.namespace.is_empty() { "" } else { " -n " };
        format!("{resource_name}/{}{flag}{}", self.name, self.namespace)
    }

    /// A Namespace counts as being in itself.
    pub fn enclosing_namespace(&self, resource_name: &str) -> &str {
        if resource_name == "namespaces" { &self.name } else { &self.namespace }
    }
}

/// Whether the install that a stamp names will act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Care {
    Attended,
    /// The object's controller has copied it from an object that the install is sent.
    Copy,
    Monitored,
    /// The install is gone, and nothing of the owner's is held.
    Abandoned,
}

/// What one install has left on an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub install: InstallId,
    pub due: Option<WallTime>,
    /// The rules in force, between commas.
    pub rules: Box<str>,
    pub has_baseline: bool,
    pub holding: Holding,
    pub care: Care,
}

impl Stamp {
    /// An owner can write thousands. Only the first few keep their details.
    fn all_in(annotations: &BTreeMap<&str, &str>) -> Vec<Self> {
        const MOST_OF_A_POLICY: usize = 16;
        const MOST_IN_DETAIL: usize = 4;
        const MOST_BYTES_OF_RULES: usize = 2048;
        let (marks, mut room) = (Marks::all_in(annotations), MOST_BYTES_OF_RULES);
        let kept = marks
            .chunk_by(|a, b| a.family == b.family)
            .flat_map(|of_policy| of_policy.iter().take(MOST_OF_A_POLICY));
        let stamp = |(position, marks): (usize, &Marks<'_>)| {
            let mut rules = marks.rules;
            if rules.len() > room {
                let within = rules.get(..rules.floor_char_boundary(room)).unwrap_or_default();
                rules = within.rsplit_once(',').map_or("", |(whole_names, _)| whole_names);
            }
            room -= rules.len();
            Self::of(marks, rules, position < MOST_IN_DETAIL)
        };
        let mut stamps: Vec<_> = kept.enumerate().map(stamp).collect();
        stamps.shrink_to_fit();
        stamps
    }

    fn of(marks: &Marks<'_>, rules: &str, is_in_detail: bool) -> Self {
        let stored = if is_in_detail { marks.stored() } else { None };
        Self {
            install: InstallId { family: marks.family, instance: marks.instance.into() },
            due: marks.due.and_then(|due| due.parse().ok()),
            rules: rules.into(),
            has_baseline: marks.baseline.is_some(),
            holding: stored.as_ref().map(Holding::of).unwrap_or_default(),
            care: Care::Attended,
        }
    }
}

/// What is kept of a rule object, beside its metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleBrief {
    pub aim: Aim,
    /// As JSON, or empty if it has none or one that is too long to keep.
    pub selector: Box<str>,
    /// A hash of `status.observed`, where an owner could write anything.
    pub observed: Option<u64>,
}

impl RuleBrief {
    fn of(body: &Value) -> Self {
        const LONGEST_SELECTOR: usize = 2048;
        let selector = body.pointer("/spec/selector").map(Value::to_string);
        let observed = body.pointer("/status/observed").and_then(|stored| Observed::deserialize(stored).ok());
        Self {
            aim: body.get("spec").map(Aim::of).unwrap_or_default(),
            selector: selector.filter(|text| text.len() <= LONGEST_SELECTOR).unwrap_or_default().into(),
            observed: observed.as_ref().map(hash),
        }
    }

    /// A test of whether the rule may be for an object, as far as its selector goes.
    pub fn may_select(&self) -> impl Fn(&Summary) -> bool {
        let selector = Document::parse(&*self.selector).ok();
        move |object| {
            let known = selector.as_ref().zip(object.labels.as_ref());
            known.is_none_or(|(selector, labels)| labels.are_selected_by(selector.root()))
        }
    }
}

/// A hash of a rule object's family and name. Each object may match a hundred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleTag(u64);

impl RuleTag {
    pub fn of(family: Family, name: &str) -> Self {
        Self(hash((family.policy(), name)))
    }
}

/// The kind of an object's controller, as far as it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controller {
    /// It copies all its annotations to its HPA.
    ScaledObject,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub version: Box<str>,
    pub generation: Option<i64>,
    /// A hash of who wrote it, and when, but for its status. An HPA has no generation, and annotations raise none.
    pub writes: u64,
    /// `None` if they are too long to keep.
    pub labels: Option<KeptLabels>,
    pub controller: Option<Controller>,
    pub stamps: Vec<Stamp>,
    /// In the reply to a probe: each install that answered, and whether it would change anything.
    pub answers: Vec<(InstallId, bool)>,
    /// In the reply to a probe: the rule objects that match.
    pub matches: Vec<RuleTag>,
    /// In a reply: what the webhooks have warned of.
    pub warnings: Vec<String>,
    /// A hash of its kind and name, as an autoscaler's annotation has them.
    pub reference: u64,
    /// For an autoscaler that a rule would lower, that of its workload.
    pub follows: Option<u64>,
    /// Like `writes`, without scaling.
    pub edits: u64,
    /// A hash of all that decides which rules apply: its identity, its labels and its suspension.
    pub inputs: u64,
    pub uid: Box<str>,
    pub rule: Option<Box<RuleBrief>>,
    /// A hash of what a policy may change: our annotations, and a rule object's status.
    pub managed: u64,
    /// For a rule object, a hash of its spec. Its generation will not do: a new status raises that too.
    pub spec: Option<u64>,
    pub affected_resources: Option<u64>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Summary {
    /// `body` is given for a rule object. `None` for an object that is never to be patched: the
    /// policies pass one that is being deleted, and a ReplicaSet has its Deployment's annotations.
    pub fn of(kind: &str, metadata: &ObjectMeta, body: Option<&Value>) -> Option<Self> {
        let controller =
            metadata.owner_references.iter().flatten().find(|owner| owner.controller == Some(true));
        if metadata.deletion_timestamp.is_some() || kind == "ReplicaSet" && controller.is_some() {
            return None;
        }
        let ours = metadata.annotations.iter().flatten().filter(|(key, _)| key.starts_with(keys::PREFIX));
        let mut ours: BTreeMap<_, _> = ours.map(|(key, value)| (key.as_str(), value.as_str())).collect();
        // Real answers are shorter, and an owner could store any.
        let probe = ours.remove(keys::PROBE).filter(|answers| answers.len() <= 1 << 16).unwrap_or_default();
        let status = body.and_then(|body| body.get("status"));
        let writers = metadata.managed_fields.iter().flatten();
        let writes = writers
            .filter(|writer| writer.subresource.as_deref() != Some("status"))
            .map(|writer| (&writer.subresource, &writer.manager, writer.time.as_ref().map(|time| time.0)));
        let edits = writes.clone().filter(|(subresource, ..)| subresource.is_none());
        let target = ours.iter().find(|(key, _)| keys::instance_of(key, keys::SCALING_TARGET).is_some());
        Some(Self {
            version: metadata.resource_version.as_deref().unwrap_or_default().into(),
            generation: metadata.generation,
            edits: hash(edits.collect::<Vec<_>>()),
            writes: hash(writes.collect::<Vec<_>>()),
            warnings: Vec::new(),
            reference: hash(format!("{kind}/{}", metadata.name.as_deref().unwrap_or_default())),
            follows: target.map(|(_, reference)| hash(reference)),
            labels: KeptLabels::of(metadata.labels.as_ref()),
            controller: controller.map(|owner| {
                if owner.kind == "ScaledObject" { Controller::ScaledObject } else { Controller::Other }
            }),
            stamps: Stamp::all_in(&ours),
            answers: Answer::all_in(probe)
                .map(|Answer { family, instance, changes, .. }| {
                    (InstallId { family, instance: instance.into() }, changes)
                })
                .collect(),
            matches: Answer::all_in(probe)
                .flat_map(|answer| answer.rule_objects().map(move |name| RuleTag::of(answer.family, name)))
                .collect(),
            inputs: hash((&metadata.uid, &metadata.labels, ours.get(keys::SUSPEND_UNTIL))),
            uid: metadata.uid.as_deref().unwrap_or_default().into(),
            rule: body.map(|body| Box::new(RuleBrief::of(body))),
            managed: hash((&ours, status)),
            spec: body.map(|body| hash(body.get("spec"))),
            affected_resources: status.and_then(|status| status.get("affectedResources")?.as_u64()),
        })
    }

    pub fn attended(&self) -> impl Iterator<Item = &Stamp> + Clone {
        self.stamps.iter().filter(|stamp| stamp.care == Care::Attended)
    }

    pub fn genuine(&self) -> impl Iterator<Item = &Stamp> {
        self.stamps.iter().filter(|stamp| stamp.care != Care::Copy)
    }

    pub fn has_baseline(&self) -> bool {
        self.genuine().any(|stamp| stamp.has_baseline)
    }

    pub fn due_times(&self) -> impl Iterator<Item = WallTime> {
        self.stamps.iter().filter_map(|stamp| stamp.due)
    }

    pub fn is_due(&self, now: WallTime) -> bool {
        self.attended().any(|stamp| stamp.due.is_some_and(|due| due <= now))
    }

    pub fn rules_in_force(&self) -> impl Iterator<Item = (Family, &str)> {
        let names =
            self.genuine().flat_map(|stamp| stamp.rules.split(',').map(|name| (stamp.install.family, name)));
        names.filter(|(_, name)| !name.is_empty())
    }

    /// Whether two installs of one policy have stamped it, so that one may be waiting for the other's field.
    pub fn has_rivals(&self) -> bool {
        self.stamps.windows(2).any(|pair| matches!(pair, [a, b] if a.install.family == b.install.family))
    }
}
