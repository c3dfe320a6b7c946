//! What holds for every policy that overrides fields: an owner may suspend it, and it is no gate.

use crate::admission::{Context, Decision, Refusal};
use crate::json::Json;
use crate::kubernetes::request::annotation;
use crate::schedule::instant;
use crate::text::message::quote;
use crate::text::{Stop, keys, limits};

/// When `suspend-until` on the object or on its Namespace runs out, if that is still to come.
pub(super) fn suspended_until(namespace: Option<Json<'_>>, now: i64, context: &Context<'_>) -> Option<i64> {
    let read = |holder: Json<'_>, place: &str| {
        let text = annotation(holder, keys::SUSPEND_UNTIL)?;
        let ignore = |problem| {
            context.warn(format!("ignored {}{place}: {} {problem}", keys::SUSPEND_UNTIL, quote(text)))
        };
        instant::parse_boundary(text.trim()).map_err(ignore).ok()
    };
    let of_namespace = namespace.and_then(|namespace| read(namespace, " on the Namespace"));
    read(context.request.object, "").max(of_namespace).filter(|until| now < *until)
}

/// What such a policy cannot do to an object is no fault of its writer's.
pub(super) fn conclude<'a>(
    outcome: Result<Decision<'a>, Stop>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Refusal> {
    let checked = outcome.and_then(|mut decision| {
        let size = context.request.object.raw().len();
        let written = size + decision.edits.settle_annotations()?;
        // One that is too large already has no rule, and may only be getting its values back.
        if size <= limits::OVERRIDDEN_OBJECT_BYTES && written > limits::WRITTEN_OBJECT_BYTES {
            return Err(Stop::reject(too_large(written, limits::WRITTEN_OBJECT_BYTES)));
        }
        Ok(decision)
    });
    checked.map_err(|stop| match stop {
        Stop::Reject(why) => Refusal::CannotApply(why),
        Stop::ReadFailed(cause) => Refusal::Unavailable(cause),
    })
}

pub(super) fn too_large(size: usize, limit: usize) -> String {
    format!(
        "this object's {}, past which the policy server could not take the update that gives its values back",
        limits::exceeded(size, "bytes", limit)
    )
}
