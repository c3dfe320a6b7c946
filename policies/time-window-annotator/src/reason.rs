use std::fmt;

use serde::Serialize;
use wherewhen_shared::text::message::quote;

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reason<'a> {
    Set { key: &'a str, value: &'a str, rule: &'a str },
    Removed { key: &'a str, rule: &'a str },
    Restored { key: &'a str, rules_before: &'a str },
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set { key, value, rule } => {
                write!(f, "set {key} to {} (rule {})", quote(value), quote(rule))
            }
            Self::Removed { key, rule } => write!(f, "removed {key} (rule {})", quote(rule)),
            Self::Restored { key, rules_before } => {
                write!(f, "restored {key} (in force before: {})", quote(rules_before))
            }
        }
    }
}
