//! What `Policy::decide`, which a release has offered, makes of a [`Refusal`].

use super::refusal::Refusal;
use crate::text::Stop;

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Denied(message) => Self::Reject(message),
            Refusal::Unavailable(cause) | Refusal::CannotApply(cause) => Self::ReadFailed(cause),
        }
    }
}
