use std::fmt;

use serde::Serialize;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::message::{quote, some_of};

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum Reason<'a> {
    Floored { floors: Vec<Held<'a>> },
    Lowered { caps: Vec<Lowered<'a>> },
    Asleep { rule: &'a str },
    Woken { at: i64 },
    Restored { fields: Vec<String> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held<'a> {
    pub field: String,
    pub at_least: &'a str,
    pub rule: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lowered<'a> {
    pub field: String,
    pub at_most: String,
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
            Self::Lowered { caps } => {
                f.write_str(&some_of(caps, ", ", |Lowered { field, at_most, rule }| {
                    format!("{field} at most {at_most} (rule {})", quote(rule))
                }))
            }
            Self::Asleep { rule } => write!(f, "asleep (rule {})", quote(rule)),
            Self::Woken { at } => write!(f, "woken by hand at {}, until the window ends", format_utc(*at)),
            Self::Restored { fields } => write!(f, "restored {}", some_of(fields, ", ", String::clone)),
        }
    }
}
