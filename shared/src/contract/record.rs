//! The stored form of a baseline. Every later release must go on reading version 1.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const VERSION: u32 = 1;

/// `None` stands for an absent field.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrote: Option<Value>,
    /// The generation that the object had before the owner chose `was`, where that can matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<u64>,
}

/// The owner's values of the fields that one install has overridden on one object.
#[derive(Debug, Deserialize, Serialize)]
pub struct Record {
    v: u32,
    /// By the id of the field.
    pub fields: BTreeMap<String, Entry>,
    /// The maps and lists that did not exist before the policy wrote into them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) created: BTreeSet<String>,
    /// What else one policy keeps here. Only that policy knows what it means.
    #[serde(flatten)]
    pub extras: Map<String, Value>,
}

impl Default for Record {
    fn default() -> Self {
        Self { v: VERSION, fields: BTreeMap::new(), created: BTreeSet::new(), extras: Map::new() }
    }
}

impl Record {
    /// `None` for one that is damaged, or of a later release.
    pub fn decode(text: &str) -> Option<Self> {
        serde_json::from_str::<Self>(text).ok().filter(|record| record.v == VERSION)
    }

    pub(crate) fn encode(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }
}
