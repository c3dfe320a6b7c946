//! The decision on an object: what has changed, and what must therefore be checked or chosen.

use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::targets::{Spread, asks_to_reassign};
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::{names, quote};
use wherewhen_shared::{Context, Decision, Stop};

use crate::chosen::Chosen;
use crate::constraint::{Constraint, Constraints};
use crate::fleet::Fleet;
use crate::groups::Groups;
use crate::intent::Intent;
use crate::record::Recorder;
use crate::settings::Settings;
use crate::{choosing, load};

pub fn decide<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    if !asks_to_reassign(settings.allow_reassignment, context) {
        return decide_on_changes(settings, context);
    }
    let request = &context.request;
    let mut new = Placement::find(request.object, settings, context)?;
    // With no intent there is nothing to choose from, and a list that this request has changed is the owner's wish.
    if !new.intent.is_null()
        && request.old.is_some_and(|old| Placement::on(old, settings, context).chosen.same_as(new.chosen))
    {
        new.chosen = new.chosen.forgotten();
    }
    let mut decision = check(settings, new, None, context)?;
    decision.edits.annotate(keys::REASSIGN, None)?;
    Ok(decision)
}

fn decide_on_changes<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    let request = &context.request;
    let Some(old) = request.old else {
        return check(settings, Placement::find(request.object, settings, context)?, None, context);
    };

    // What the Namespace holds is the same for both, so it need not be read to see what has changed.
    let earlier = Placement::on(old, settings, context);
    let new =
        Placement::on(request.object, settings, context).with_dropped_choice(earlier, settings, context);
    if new.intent.same_as(earlier.intent) && new.chosen.same_as(earlier.chosen) {
        if request.is_terminating() {
            return keep_fields(settings, new.chosen, old, Decision::unchanged(context), context);
        }
        // With nothing new to check, an outage cannot block the edit.
        let is_redirected =
            new.chosen.is_empty() && differs_beside(settings.chosen_from, request.object, old);
        if request.labels == Labels::of(old) && !is_redirected {
            let decision = Recorder::new(settings, context).put_back(old, new.chosen)?;
            return keep_fields(settings, new.chosen, old, decision, context);
        }
    }
    let earlier = Placement::find(old, settings, context)?;
    let new =
        Placement::find(request.object, settings, context)?.with_dropped_choice(earlier, settings, context);
    check(settings, new, Some(earlier), context)
}

/// Whether the map that holds the field has changed, as when `destination.server` stands in for `destination.name`.
fn differs_beside(field: Locator<'_>, new: Json<'_>, old: Json<'_>) -> bool {
    match field.path().as_slice() {
        ["metadata", ..] | [] | [_] | ["spec", _] => false,
        [holder @ .., _] => !new.at(holder).same_as(old.at(holder)),
    }
}

/// The `writeTo` fields of an object whose choice is unchanged. The inventory is read only if the stored ones
/// cannot be right.
fn keep_fields<'a>(
    settings: &Settings<'a>,
    chosen: Chosen<'a>,
    old: Json<'a>,
    mut decision: Decision<'a>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let (delivery, object) = (&settings.delivery, context.request.object);
    if delivery.is_empty() || chosen.is_empty() {
        return Ok(decision);
    }
    if !context.request.is_terminating() && !delivery.follows_from(&chosen.names().collect::<Vec<_>>(), old) {
        let now = settings.inventory.clock.now(context);
        let rewritten = unloaded_fleet(settings, now, context).and_then(|fleet| {
            // The choice may be older than the policy, and then nothing has checked it.
            chosen.all_allowed(&fleet)?;
            // A trial, so that a failure leaves no field half written.
            let recorder = Recorder::new(settings, context);
            recorder.deliver(&chosen.in_order(&fleet), &fleet, Decision::unchanged(context))?;
            Ok(fleet)
        });
        match rewritten {
            Ok(fleet) => {
                return Recorder::new(settings, context).deliver(&chosen.in_order(&fleet), &fleet, decision);
            }
            Err(Stop::Reject(why) | Stop::ReadFailed(why)) => {
                context.warn(format!("the writeTo fields stay as they are stored: {why}"));
            }
        }
    }
    delivery.put_back(old, object, &mut decision.edits)?;
    Ok(decision)
}

/// What an object says about where it goes.
#[derive(Clone, Copy)]
struct Placement<'a> {
    intent: Json<'a>,
    chosen: Chosen<'a>,
}

impl<'a> Placement<'a> {
    /// What the object itself holds.
    fn on(object: Json<'a>, settings: &Settings<'a>, context: &Context<'a>) -> Self {
        Self {
            intent: settings.intent_from.on(object, context),
            chosen: Chosen::at(settings.chosen_from, settings.chosen_from.on(object, context)),
        }
    }

    /// With what its Namespace holds.
    fn find(object: Json<'a>, settings: &Settings<'a>, context: &Context<'a>) -> Result<Self, Stop> {
        let intent = settings.intent_from.find(object, context)?;
        Ok(Self {
            intent,
            chosen: Chosen::at(settings.chosen_from, settings.chosen_from.find(object, context)?),
        })
    }

    /// A recorded list that an update drops counts as unchanged.
    fn with_dropped_choice(self, earlier: Self, settings: &Settings<'a>, context: &Context<'a>) -> Self {
        let was_recorded =
            settings.record && (!earlier.intent.is_null() || settings.intent_from.reads().is_some());
        let is_kept = self.chosen.is_empty() && (was_recorded || context.request.is_terminating());
        if is_kept { Self { chosen: earlier.chosen, ..self } } else { self }
    }
}

fn check<'a>(
    settings: &Settings<'a>,
    new: Placement<'a>,
    old: Option<Placement<'a>>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let recorder = Recorder::new(settings, context);
    // A list that we wrote for another intent is ours to write again.
    let is_stale = settings.record
        && old.is_some_and(|old| !old.intent.same_as(new.intent) && old.chosen.same_as(new.chosen));
    let now = settings.inventory.clock.now(context);

    if new.intent.is_null() {
        if settings.require_intent {
            return Err(Stop::reject(format!(
                "a placement intent is required; give one in {}",
                settings.intent_from
            )));
        }
        let decision = recorder.erase(is_stale)?;
        if is_stale || new.chosen.is_empty() {
            return heed_unchosen(settings, context).map(|()| decision);
        }
        if settings.inventory.is_empty() {
            return Ok(decision);
        }
        let fleet = fleet(settings, false, now, context)?;
        new.chosen.check_without_intent(&fleet, now, context)?;
        return recorder.deliver(&new.chosen.in_order(&fleet), &fleet, decision);
    }

    let intent = Intent::read(new.intent, settings.intent_from, context)?;
    if settings.inventory.is_empty() {
        return Ok(Decision::unchanged(context));
    }
    let chooses = settings.record && (is_stale || new.chosen.is_empty());
    let fleet = fleet(settings, chooses, now, context)?;
    let earlier = old.map(|old| old.chosen.known(&fleet)).unwrap_or_default();
    let groups = Groups::resolve(&intent, &fleet, &earlier, context)?;
    if chooses {
        let picked = choosing::choose(&groups, &earlier, Spread::of(&context.request), now)?;
        return recorder.write_choice(&groups, &picked.ones().collect::<Vec<_>>(), new.chosen);
    }
    if new.chosen.is_empty() {
        return heed_unchosen(settings, context).map(|()| Decision::unchanged(context));
    }
    new.chosen.check_against(&groups, now)?;
    recorder.deliver(&new.chosen.in_order(&fleet), &fleet, recorder.write_groups(&groups, new.chosen)?)
}

/// With nothing chosen, the object may say in some other way where it goes, and no constraint would see that.
fn heed_unchosen<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<(), Stop> {
    let applying = |is_wanted| Constraint::applying(&settings.constraints, is_wanted, context);
    let constraints = match applying(|_| true) {
        // An outage must not block an object for the sake of a warning.
        Err(Stop::ReadFailed(_)) => applying(|json| json.get("requireChosen").as_bool() == Some(true))?,
        other => other?,
    };
    let place = settings.chosen_from;
    if let Some(Constraint { name, .. }) = constraints.iter().find(|constraint| constraint.requires_chosen) {
        return Err(Stop::reject(format!(
            "constraint {} requires a chosen cluster, and {place} names none; name the cluster there",
            quote(name)
        )));
    }
    let idle = constraints.iter().filter(|constraint| constraint.forbids_anything());
    match names(idle.map(|constraint| format!("constraint {}", quote(constraint.name)))).as_str() {
        "" => {}
        idle => {
            context.warn(format!("{place} names no cluster, so {idle} cannot tell where this object goes"))
        }
    }
    Ok(())
}

/// The load is read only where it can matter: to a capacity, or to a choice.
fn fleet<'a>(
    settings: &Settings<'a>,
    chooses: bool,
    now: i64,
    context: &Context<'a>,
) -> Result<Fleet<'a>, Stop> {
    let mut fleet = unloaded_fleet(settings, now, context)?;
    if !settings.load_from.is_empty() && (chooses || fleet.has_capacities()) {
        load::count(&mut fleet, settings, context)?;
    }
    Ok(fleet)
}

fn unloaded_fleet<'a>(settings: &Settings<'a>, now: i64, context: &Context<'a>) -> Result<Fleet<'a>, Stop> {
    let constraints = Constraint::applying(&settings.constraints, |_| true, context)?;
    Ok(Fleet::new(settings.inventory.survey(now, context)?, Constraints::new(constraints), context))
}
