//! An owner's way to say "choose again".

use crate::admission::Context;
use crate::kubernetes::request::annotation;
use crate::text::keys;

/// If so, the policy removes the annotation with its answer. `is_allowed` is `allowReassignment`.
pub fn asks_to_reassign(is_allowed: bool, context: &Context<'_>) -> bool {
    let request = &context.request;
    if annotation(request.object, keys::REASSIGN) != Some("true") || request.is_terminating() {
        return false;
    }
    if !is_allowed && request.old.is_some() {
        context.warn(format!("ignored {}: the policy does not set allowReassignment", keys::REASSIGN));
    }
    is_allowed && !request.is_audit()
}
