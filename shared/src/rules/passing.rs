//! A time policy is no gate. What it cannot do to a workload is left to `onError`, as a failed read is.

use crate::admission::{Context, Decision};
use crate::text::{Stop, limits};

pub fn or_pass<'a>(outcome: Result<Decision<'a>, Stop>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    let checked = outcome.and_then(|mut decision| {
        let (size, written) = (context.request.object.raw().len(), decision.edits.settle_annotations()?);
        // One that is too large already has no rule, and may only be getting its values back.
        if size <= limits::OVERRIDDEN_OBJECT_BYTES && size + written > limits::WRITTEN_OBJECT_BYTES {
            return Err(Stop::reject(too_large(size + written, limits::WRITTEN_OBJECT_BYTES)));
        }
        Ok(decision)
    });
    checked.map_err(|(Stop::Reject(why) | Stop::ReadFailed(why))| Stop::ReadFailed(why))
}

pub(super) fn too_large(size: usize, limit: usize) -> String {
    format!(
        "this object's {}, past which the policy server could not take the update that gives its values back",
        limits::exceeded(size, "bytes", limit)
    )
}
