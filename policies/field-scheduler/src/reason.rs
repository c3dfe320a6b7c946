use std::fmt;

use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::text::message::{clip, quote};

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reason<'a> {
    Set { field: &'a str, value: &'a Value, rule: &'a str },
    Removed { field: &'a str, rule: &'a str },
    Restored { field: &'a str, rules_before: &'a str },
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set { field, value, rule } => {
                write!(f, "set {field} to {} (rule {})", clip(&value.to_string()), quote(rule))
            }
            Self::Removed { field, rule } => write!(f, "removed {field} (rule {})", quote(rule)),
            Self::Restored { field, rules_before } => {
                write!(f, "restored {field} (in force before: {})", quote(rules_before))
            }
        }
    }
}
