use std::fmt;

use serde::Serialize;
use wherewhen_shared::text::message::{quote, some_of};

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum Reason<'a> {
    Floored { floors: Vec<Held<'a>> },
    Restored { fields: Vec<String> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held<'a> {
    pub field: String,
    pub at_least: &'a str,
    pub rule: &'a str,
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Floored { floors } => {
                f.write_str(&some_of(floors, ", ", |Held { field, at_least, rule }| {
                    format!("{field} at least {at_least} (rule {})", quote(rule))
                }))
            }
            Self::Restored { fields } => write!(f, "restored {}", some_of(fields, ", ", String::clone)),
        }
    }
}
