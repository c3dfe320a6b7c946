//! What holds for every policy that overrides fields: an owner may suspend it, and it is no gate.

use crate::admission::{Context, Decision, Refusal};
use crate::json::Json;
use crate::kubernetes::request::annotation;
use crate::schedule::instant;
use crate::text::message::quote;
use crate::text::{Stop, keys, limits};

/// What `suspend-until` on the object and on its Namespace come to.
#[derive(Clone, Copy, Default)]
pub(super) struct Suspension {
    /// When it runs out, if that is still to come.
    pub until: Option<i64>,
    /// When one that is too far ahead comes within the maximum.
    pub counts_from: Option<i64>,
}

impl Suspension {
    pub fn of(namespace: Option<Json<'_>>, maximum: Option<i64>, now: i64, context: &Context<'_>) -> Self {
        let mut suspension = Self::default();
        for (holder, place) in [(namespace, " on the Namespace"), (Some(context.request.object), "")] {
            let Some(text) = holder.and_then(|holder| annotation(holder, keys::SUSPEND_UNTIL)) else {
                continue;
            };
            let ignore = |problem: &str| {
                context.warn(format!("ignored {}{place}: {} {problem}", keys::SUSPEND_UNTIL, quote(text)));
            };
            match (instant::parse_boundary(text.trim()), maximum) {
                (Err(problem), _) => ignore(problem),
                (Ok(until), Some(maximum)) if until > now + maximum => {
                    let latest = instant::format_utc(now + maximum);
                    ignore(&format!(
                        "is further ahead than the policy's maximumSuspension allows; give {latest} at the latest"
                    ));
                    suspension.counts_from =
                        suspension.counts_from.into_iter().chain([until - maximum]).min();
                }
                (Ok(until), _) if until > now => suspension.until = suspension.until.max(Some(until)),
                (Ok(_), _) => {}
            }
        }
        suspension
    }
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
