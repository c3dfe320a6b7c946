//! What a decision has done, for the audit line and the trace.

use std::fmt;

use serde::Serialize;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::message::{quote, some_of};
use wherewhen_shared::{Context, Decision};

use crate::limits::Limit;

#[derive(Default)]
pub struct Report<'r> {
    pub floors: Vec<Floored<'r>>,
    ceilings: Vec<Lowered<'r>>,
    pub asleep_by: Option<&'r str>,
    /// The rule that keeps it off, if its owner has it on.
    pub turned_off_by: Option<&'r str>,
    pub manually_scaled_at: Option<i64>,
    pub restored: Vec<String>,
}

impl<'r> Report<'r> {
    pub fn floor(&mut self, field: &str, limit: Option<Limit<'r>>) {
        let floored = |Limit { count, rule }| Floored {
            field: field.to_owned(),
            at_least: u32::to_string(&count),
            rule,
        };
        self.floors.extend(limit.map(floored));
    }

    pub fn ceiling(&mut self, field: &str, limit: Option<Limit<'r>>) {
        let lowered = |Limit { count, rule }| Lowered {
            field: field.to_owned(),
            at_most: u32::to_string(&count),
            rule,
        };
        self.ceilings.extend(limit.map(lowered));
    }

    pub fn give_reasons(self, decision: &mut Decision<'_>, context: &Context<'_>) {
        let reasons = [
            (!self.floors.is_empty()).then_some(Reason::Floored { floors: self.floors }),
            (!self.ceilings.is_empty()).then_some(Reason::Lowered { caps: self.ceilings }),
            self.asleep_by.map(|rule| Reason::Asleep { rule }),
            self.manually_scaled_at.map(|at| Reason::ManuallyScaled { at }),
            (!self.restored.is_empty()).then_some(Reason::Restored { fields: self.restored }),
        ];
        reasons.iter().flatten().for_each(|reason| decision.because(reason, context));
    }
}

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
enum Reason<'a> {
    Floored {
        floors: Vec<Floored<'a>>,
    },
    Lowered {
        caps: Vec<Lowered<'a>>,
    },
    Asleep {
        rule: &'a str,
    },
    #[serde(rename = "woken")]
    ManuallyScaled {
        at: i64,
    },
    Restored {
        fields: Vec<String>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Floored<'a> {
    pub field: String,
    pub at_least: String,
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
                f.write_str(&some_of(floors, ", ", |Floored { field, at_least, rule }| {
                    format!("{field} at least {at_least} (rule {})", quote(rule))
                }))
            }
            Self::Lowered { caps } => {
                f.write_str(&some_of(caps, ", ", |Lowered { field, at_most, rule }| {
                    format!("{field} at most {at_most} (rule {})", quote(rule))
                }))
            }
            Self::Asleep { rule } => write!(f, "asleep (rule {})", quote(rule)),
            Self::ManuallyScaled { at } => {
                write!(f, "manually scaled at {}, until the window ends", format_utc(*at))
            }
            Self::Restored { fields } => write!(f, "restored {}", some_of(fields, ", ", String::clone)),
        }
    }
}
