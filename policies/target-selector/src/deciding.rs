//! From a request to its edits.

use wherewhen_shared::targets::asks_to_reassign;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use crate::assignment::Assignment;
use crate::choice;
use crate::reason::Reason;
use crate::settings::Settings;
use crate::slots::{Slot, Wish};

pub fn on_object<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    let mut decision = Decision::unchanged(context);
    let assignment = if asks_to_reassign(settings.allow_reassignment, context) {
        decision.edits.annotate(keys::REASSIGN, None)?;
        Assignment::anew(settings, context)
    } else {
        Assignment::of(settings, context)?
    };
    let goes_elsewhere = settings.wish_on(context.request.object) == Some(Wish::GoesElsewhere);
    let (target, mut slots, reason) = match assignment {
        Assignment::Untouched => return Ok(decision),
        Assignment::Keep { target, slots } => (target, slots, Reason::Kept { target: target.to_string() }),
        Assignment::Choose { claims } if claims.is_empty() && goes_elsewhere => {
            return release(decision, context);
        }
        Assignment::Choose { claims } => match choice::choose(settings, &claims, context)? {
            Some((target, reason)) => (target, settings.slots.clone(), reason),
            None => return release(decision, context),
        },
    };
    // Argo CD refuses a destination that has a name beside its server.
    if goes_elsewhere {
        for field in slots.extract_if(.., |slot| slot.is_write_to()) {
            context.warn(format!(
                "this object is assigned to target {}, but {} is empty, and stays so",
                target.shown(),
                field.locator()
            ));
        }
    }
    slots.iter().try_for_each(|slot| slot.write(target, &mut decision.edits))?;
    decision.because(&reason, context);
    Ok(decision)
}

/// For an object that is not this policy's to place. It has an assignment only if it is being reassigned.
fn release<'a>(mut decision: Decision<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    for slot in [Slot::Annotation, Slot::Label] {
        if slot.claim_on(context.request.object).is_some() {
            slot.locator().write(None, &mut decision.edits)?;
        }
    }
    decision.because(&Reason::Released, context);
    Ok(decision)
}
