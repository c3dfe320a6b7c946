use std::fmt;

use serde::Serialize;
use wherewhen_shared::text::message::clip;

use crate::strategy::Strategy;

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum Reason {
    Kept {
        target: String,
    },
    /// It now names something that is no target.
    Released,
    /// The object named it, in the way that `claim` tells.
    Accepted {
        target: String,
        pool: String,
        claim: String,
    },
    Assigned {
        target: String,
        pool: String,
        strategy: Strategy,
        candidates: usize,
        priority: u64,
        load: u64,
    },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kept { target } => write!(f, "kept target {}: an assignment is permanent", clip(target)),
            Self::Released => {
                f.write_str("removed the assignment: the object names no target of this policy")
            }
            Self::Accepted { target, pool, claim } => {
                write!(f, "accepted target {} from {pool}: {claim}", clip(target))
            }
            Self::Assigned { target, pool, strategy, candidates, priority, load } => {
                write!(f, "assigned target {} from {pool}: ", clip(target))?;
                match strategy {
                    _ if *candidates == 1 => f.write_str("the only candidate"),
                    Strategy::Balanced => write!(
                        f,
                        "the highest rank of {candidates} candidates, with priority {priority} and load {load}"
                    ),
                    Strategy::Hashed => {
                        write!(f, "hashed among {candidates} candidates, with priority {priority}")
                    }
                }
            }
        }
    }
}
