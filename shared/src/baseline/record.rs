//! The stored form of a baseline. Every later release must go on reading version 1.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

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

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Record {
    v: u32,
    pub fields: BTreeMap<String, Entry>,
    /// The containers that did not exist before the policy wrote into them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub created: BTreeSet<String>,
    /// What the install asks for, so that another can apply it again on top of its own changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Value>,
    /// When someone raised the object past the policy, in Unix seconds.
    #[serde(default, rename = "wokenAt", skip_serializing_if = "Option::is_none")]
    pub woken_at: Option<i64>,
}

impl Default for Record {
    fn default() -> Self {
        Self { v: VERSION, fields: BTreeMap::new(), created: BTreeSet::new(), rules: None, woken_at: None }
    }
}

impl Record {
    pub fn decode(text: &str) -> Option<Self> {
        serde_json::from_str::<Self>(text).ok().filter(|record| record.v == VERSION)
    }

    /// `None` if there is nothing to remember.
    pub fn encode(&self) -> Option<String> {
        (!self.fields.is_empty() || self.rules.is_some()).then(|| serde_json::to_string(self).ok())?
    }
}
