//! What a request asks for, given the target that the object names and the one that it had.

use wherewhen_shared::targets::TargetId;
use wherewhen_shared::text::message::some_of;
use wherewhen_shared::{Context, Stop};

use crate::settings::Settings;
use crate::slots::{Claim, Slot, Wish};

pub enum Assignment<'a> {
    Untouched,
    /// Write the old target to these places. The cluster is not read.
    Keep {
        target: TargetId<'a>,
        slots: Vec<Slot<'a>>,
    },
    /// Choose among the candidates that fit every claim.
    Choose {
        claims: Vec<Claim<'a>>,
    },
}

impl<'a> Assignment<'a> {
    /// For an object that asks for a new choice. The places that name its present target name nothing.
    pub fn anew(settings: &Settings<'a>, context: &Context<'a>) -> Self {
        let request = &context.request;
        let had = request.old.and_then(|old| Some((old, Slot::Annotation.claim_on(old)?.named)));
        let counts =
            |claim: &Claim<'a>| had.is_none_or(|(old, had)| claim.is_new_since(old) && !claim.fits(had));
        Self::Choose {
            claims: settings
                .slots
                .iter()
                .filter_map(|slot| slot.claim_on(request.object))
                .filter(counts)
                .collect(),
        }
    }

    pub fn of(settings: &Settings<'a>, context: &Context<'a>) -> Result<Self, Stop> {
        let request = &context.request;
        let claims = settings.slots.iter().filter_map(|slot| slot.claim_on(request.object));
        let Some(old) = request.old else {
            let claims: Vec<_> = claims.collect();
            return match Slot::Annotation.claim_on(request.object) {
                // The audit scanner sends objects that were placed long ago as if they were new.
                Some(own) if request.is_audit() => {
                    if claims.iter().all(|claim| claim.fits(own.named)) {
                        Ok(Self::Untouched)
                    } else {
                        Err(disagreement(&claims))
                    }
                }
                _ => Ok(Self::Choose { claims }),
            };
        };

        let wish = settings.wish_on(request.object);
        let changed: Vec<_> = claims.clone().filter(|claim| claim.is_new_since(old)).collect();
        let Some(had) = Slot::Annotation.claim_on(old).map(|claim| claim.named) else {
            let is_asking = wish == Some(Wish::ToBePlaced) && !request.is_terminating();
            return Ok(match wish {
                _ if changed.is_empty() && !is_asking => Self::Untouched,
                // What the field has named all along is not ours to overwrite.
                Some(Wish::Names) => Self::Choose { claims: claims.collect() },
                _ => Self::Choose { claims: changed },
            });
        };
        // This is how a reassignment leaves an object that goes elsewhere, and a second pass must agree.
        if settings.allow_reassignment && wish == Some(Wish::GoesElsewhere) && claims.clone().next().is_none()
        {
            return Ok(Self::Untouched);
        }
        match changed.iter().find(|claim| !claim.fits(had)) {
            // Even then the annotation comes back, or the next update could name any target.
            None if request.is_terminating() && Slot::Annotation.claim_on(request.object).is_some() => {
                Ok(Self::Untouched)
            }
            None => {
                // A place that disagreed before, and still does, is not ours to move.
                let is_ours =
                    |slot: &&Slot<'a>| slot.claim_on(request.object).is_none_or(|claim| claim.fits(had));
                Ok(Self::Keep {
                    target: had,
                    slots: settings.slots.iter().filter(is_ours).copied().collect(),
                })
            }
            Some(_) if settings.allow_reassignment => Ok(Self::Choose { claims: changed }),
            Some(other) => Err(Stop::reject(format!(
                "this object is assigned to target {}, but {other}; an assignment is permanent unless the policy sets allowReassignment",
                had.shown()
            ))),
        }
    }
}

pub fn disagreement(claims: &[Claim<'_>]) -> Stop {
    let claims = some_of(claims, ", but ", Claim::to_string);
    Stop::reject(format!(
        "the places that name a target disagree: {claims}; make them agree, or keep only one"
    ))
}
