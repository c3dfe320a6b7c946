use std::fmt;

use serde::Serialize;
use wherewhen_shared::text::message::names;

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum Reason<'a> {
    PutBack,
    NoIntent,
    Delivered { clusters: String },
    Honoured { groups: usize },
    Chose { clusters: &'a [String], groups: usize },
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PutBack => f.write_str("put back the placement records: the intent has not changed"),
            Self::NoIntent => f.write_str("removed the placement records: there is no intent"),
            Self::Delivered { clusters } => write!(f, "the writeTo fields follow from {clusters}"),
            Self::Honoured { groups } => {
                write!(f, "recorded the intent's {groups} group(s), which the chosen clusters honour")
            }
            Self::Chose { clusters, groups } => {
                write!(f, "chose {} for the intent's {groups} group(s)", names(*clusters))
            }
        }
    }
}
