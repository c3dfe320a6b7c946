//! Why a policy gives no decision. Only the driver says what becomes of the request then.

use std::fmt::Display;

use serde::Serialize;

use super::context::Context;
use crate::text::Stop;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The write is not allowed. The request is rejected.
    Denied(String),
    /// Something that the decision needs cannot be read. `onError` says what follows.
    Unavailable(String),
    /// The write is allowed, but the rules cannot be applied to this object. `onError` says what follows.
    CannotApply(String),
}

impl Refusal {
    /// Denies for one of the policy's own reasons. Its words go to the user, and its data, such as a rule and
    /// an end, to the trace.
    pub fn because(reason: &(impl Display + Serialize), context: &Context<'_>) -> Self {
        Self::Denied(context.give_reason(reason))
    }
}

impl From<Stop> for Refusal {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Reject(message) => Self::Denied(message),
            Stop::ReadFailed(cause) => Self::Unavailable(cause),
        }
    }
}
