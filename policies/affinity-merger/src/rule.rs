//! A rule: the nodes that it allows, and what else it gives a pod.

use std::fmt;

use k8s_openapi::api::core::v1::{NodeSelectorTerm, PreferredSchedulingTerm, Toleration};
use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::kubernetes::selector::{Requirement, Selector};
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{SCOPED, read_scope};
use wherewhen_shared::text::message::{clip, quote, some_of};

use crate::node_set::NodeSet;
use crate::resources::Resources;
use crate::{term, toleration};
use serde_json::{Value, json};

pub const FIELDS: Fields = fields! {
    /// Labels that are added to the pod's `nodeSelector`. A pod that has another value for one is refused.
    "nodeSelector": Schema::labels(),
    /// Nodes must match these and the pod's own terms. The operators are `In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt` and
    /// `Lt`; a bound is a non-negative integer.
    "loadAffinity": load_affinity_schema(),
    /// Each is added to the pod, unless the pod has it already.
    "preferred": Schema::object(&[PREFERENCE, ENTRY]).list(),
    /// Each is added to the pod, unless the pod has it already.
    "tolerations": toleration::list_schema(),
};

pub const ENTRY: Fields = fields! {
    "nodeSelector": Selector::schema_for_nodes(),
};

const PREFERENCE: Fields = fields! {
    "weight": Schema::integer(1..=100).required(),
};

pub fn load_affinity_schema() -> Schema {
    Schema::object(&[ENTRY]).list()
}

#[derive(Clone, Default)]
pub struct Rule<'a> {
    pub name: &'a str,
    pub node_selector: Vec<(&'a str, &'a str)>,
    /// A node must match one of these, if there are any.
    pub load_affinity: Vec<Selector<'a>>,
    pub preferred: Vec<PreferredSchedulingTerm>,
    pub tolerations: Vec<Toleration>,
    /// Only Velero's maintenance pods get these.
    pub resources: Option<Resources>,
    /// Whether running pods are replaced when its schedule opens or closes.
    pub rolls_out: bool,
}

impl<'a> Rule<'a> {
    /// One that has no schedule, as in a record.
    pub fn read_recorded(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[SCOPED, FIELDS.keys])?;
        Some(Self::read_members(input, read_scope(input).unwrap_or_default()))
    }

    pub fn read_members(input: Input<'a, '_>, name: &'a str) -> Self {
        let rule = Self {
            name,
            node_selector: input.get("nodeSelector").labels(),
            load_affinity: read_load_affinity(input.get("loadAffinity")),
            preferred: input.get("preferred").list(read_preference),
            tolerations: input.get("tolerations").list(toleration::read),
            ..Self::default()
        };
        rule.check_satisfiable(input, Satisfiable::Any);
        rule
    }

    /// What it asks for, in a form that [`Self::read_recorded`] takes.
    pub fn encode(&self) -> Value {
        let entries =
            self.load_affinity.iter().map(|entry| json!({ "nodeSelector": term::encode_selector(entry) }));
        let preferred = self
            .preferred
            .iter()
            .map(|term| json!({ "weight": term.weight, "nodeSelector": term.preference }));
        let members = [
            ("name", json!(self.name)),
            ("nodeSelector", self.node_selector.iter().copied().collect()),
            ("loadAffinity", entries.collect()),
            ("preferred", preferred.collect()),
            ("tolerations", json!(self.tolerations)),
        ];
        members.into_iter().filter(|(_, value)| *value != json!([]) && *value != json!({})).collect()
    }

    /// Why no node can satisfy this entry, along with the rule's `nodeSelector`.
    fn conflict_in(&self, entry: &Selector<'a>) -> Option<String> {
        let pairs = || self.node_selector.iter().map(|(key, value)| Requirement::equals(key, value));
        let key = NodeSet::of(pairs().chain(entry.requirements())).impossible_key()?;
        let sides = pairs().chain(entry.requirements()).filter(|requirement| requirement.key == key);
        Some(some_of(sides, " and ", |side| quote(&side.to_string())))
    }

    pub fn check_satisfiable(&self, input: Input<'_, '_>, entries: Satisfiable) {
        let conflicts: Vec<_> =
            self.load_affinity.iter().filter_map(|entry| self.conflict_in(entry)).collect();
        let what = match entries {
            _ if conflicts.is_empty() => return,
            _ if conflicts.len() == self.load_affinity.len() => "this",
            Satisfiable::Each => "one of these entries",
            Satisfiable::Any => return,
        };
        let conflicts = some_of(conflicts, ", or ", |conflict| conflict);
        input
            .get("loadAffinity")
            .fault(format_args!("no node could satisfy {what}: it would need {conflicts}"));
    }
}

/// Which entries of a `loadAffinity` some node must be able to satisfy.
#[derive(Clone, Copy)]
pub enum Satisfiable {
    Any,
    Each,
}

pub fn read_load_affinity<'a>(input: Input<'a, '_>) -> Vec<Selector<'a>> {
    input.list(read_entry)
}

pub fn read_entry<'a>(input: Input<'a, '_>) -> Option<Selector<'a>> {
    read_node_selector(input.object(&[ENTRY.keys])?)
}

/// An empty selector would become an empty term, which matches no node.
pub fn read_node_selector<'a>(entry: Input<'a, '_>) -> Option<Selector<'a>> {
    let input = entry.get("nodeSelector");
    let selector = Selector::read_for_nodes(input);
    if !Selector::is_narrowing(input.json) {
        return entry
            .fail("has no requirement; give matchLabels or matchExpressions, indented under nodeSelector");
    }
    selector.filter(|selector| selector.requirements().next().is_some())
}

fn read_preference(input: Input<'_, '_>) -> Option<PreferredSchedulingTerm> {
    let input = input.object(&[PREFERENCE.keys, ENTRY.keys])?;
    let weight = input.get("weight").required().integer(1..=100);
    let expressions =
        read_node_selector(input)?.requirements().map(|requirement| term::encode(&requirement)).collect();
    Some(PreferredSchedulingTerm {
        weight: weight?,
        preference: NodeSelectorTerm { match_expressions: Some(expressions), match_fields: None },
    })
}

/// What the rule does, for the `decision` annotation.
impl fmt::Display for Rule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = some_of(&self.node_selector, ",", |(key, value)| format!("{key}={value}"));
        let entries = some_of(&self.load_affinity, " or ", |entry| clip(&entry.to_string()).into_owned());
        let effects = [
            (pairs.is_empty(), format!("nodeSelector {pairs}")),
            (entries.is_empty(), format!("nodes with {entries}")),
            (self.preferred.is_empty(), "preferences".to_owned()),
            (self.tolerations.is_empty(), "tolerations".to_owned()),
            (self.resources.is_none(), "resources".to_owned()),
        ];
        f.write_str(&some_of(effects.into_iter().filter(|(absent, _)| !absent), ", ", |(_, effect)| effect))
    }
}
