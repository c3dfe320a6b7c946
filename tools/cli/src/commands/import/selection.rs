//! Which objects of a namespace a rule is for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::kinds::ScaledKind;
use crate::objects::object::ObjectId;

#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    pub kinds: Vec<(ScaledKind, Names)>,
    pub labels: Labels,
}

#[derive(Clone, PartialEq)]
pub enum Names {
    AllBut(BTreeSet<String>),
    Only(String),
}

#[derive(Clone, Default, PartialEq)]
pub struct Labels {
    pub required: BTreeMap<String, String>,
    pub forbidden: BTreeMap<String, BTreeSet<String>>,
}

impl Selection {
    pub fn one(kind: ScaledKind, name: &str) -> Self {
        Self { kinds: vec![(kind, Names::Only(name.to_owned()))], labels: Labels::default() }
    }

    pub fn has(&self, object: &Value) -> bool {
        let id = ObjectId::of(object);
        let is_named = |(kind, names): &(ScaledKind, Names)| {
            kind.group == id.group && kind.name == id.kind && names.has(&id.name)
        };
        self.kinds.iter().any(is_named) && self.labels.match_those_of(object)
    }

    /// Whether some object could be in both.
    pub fn may_meet(&self, other: &Self) -> bool {
        let is_shared = |(kind, names): &(ScaledKind, Names)| {
            other.kinds.iter().any(|(others, their_names)| others == kind && names.may_meet(their_names))
        };
        self.kinds.iter().any(is_shared)
            && !self.labels.rule_out(&other.labels)
            && !other.labels.rule_out(&self.labels)
    }
}

impl Names {
    fn has(&self, name: &str) -> bool {
        match self {
            Self::AllBut(excluded) => !excluded.contains(name),
            Self::Only(only) => only == name,
        }
    }

    fn may_meet(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Only(name), names) | (names, Self::Only(name)) => names.has(name),
            (Self::AllBut(_), Self::AllBut(_)) => true,
        }
    }
}

impl Labels {
    fn match_those_of(&self, object: &Value) -> bool {
        let label = |key: &str| object.pointer("/metadata/labels")?.get(key)?.as_str();
        self.required.iter().all(|(key, value)| label(key) == Some(value))
            && self.forbidden.iter().all(|(key, values)| label(key).is_none_or(|own| !values.contains(own)))
    }

    /// Whether these refuse a label that the others require.
    pub fn rule_out(&self, other: &Self) -> bool {
        other.required.iter().any(|(key, value)| {
            self.required.get(key).is_some_and(|own| own != value)
                || self.forbidden.get(key).is_some_and(|values| values.contains(value))
        })
    }

    pub fn selector(&self) -> Map<String, Value> {
        let mut selector = Map::new();
        if !self.required.is_empty() {
            selector.insert("matchLabels".to_owned(), json!(self.required));
        }
        if !self.forbidden.is_empty() {
            let not_in = |(key, values)| json!({ "key": key, "operator": "NotIn", "values": values });
            selector.insert("matchExpressions".to_owned(), self.forbidden.iter().map(not_in).collect());
        }
        selector
    }
}
