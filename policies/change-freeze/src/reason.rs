use std::fmt;

use serde::Serialize;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::message::{clip, one_line, quote};

use crate::freezes::Frozen;
use crate::unfreeze::Lift;

const LONGEST_REASON: usize = 500;

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reason<'a> {
    Frozen {
        /// As `changing this Deployment`.
        write: String,
        #[serde(flatten)]
        frozen: Frozen<'a>,
        way_through: String,
    },
    Unfrozen {
        rule: &'a str,
        lift: Lift<'a>,
    },
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frozen { write, frozen, way_through } => {
                write!(f, "the freeze {} forbids {} {}.", quote(frozen.rule), clip(write), frozen.until)?;
                if let Some(message) = frozen.message.map(str::trim) {
                    write!(f, " Its message is: \"{message}\"")?;
                }
                write!(f, " {way_through}")
            }
            Self::Unfrozen { rule, lift } => write!(
                f,
                "the freeze {} is lifted here until {}, for this reason: {}",
                quote(rule),
                format_utc(lift.until),
                one_line(lift.reason, LONGEST_REASON)
            ),
        }
    }
}
