//! The decision on an object: what has changed, and what must therefore be checked or chosen.

use wherewhen_shared::admission::RuleId;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::targets::{Spread, asks_to_reassign};
use wherewhen_shared::text::keys;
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
            return Ok(Decision::unchanged(context));
        }
        // With nothing new to check, an outage cannot block the edit.
        if request.labels == Labels::of(old) {
            return Recorder::new(settings, context).put_back(old, new.chosen);
        }
    }
    let earlier = Placement::find(old, settings, context)?;
    let new =
        Placement::find(request.object, settings, context)?.with_dropped_choice(earlier, settings, context);
    check(settings, new, Some(earlier), context)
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
        if !(is_stale || new.chosen.is_empty() || settings.inventory.is_empty()) {
            new.chosen.check_without_intent(&fleet(settings, false, now, context)?, now, context)?;
        }
        return recorder.erase(is_stale);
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
        return recorder.write_choice(&groups, &picked, new.chosen);
    }
    if !new.chosen.is_empty() {
        new.chosen.check_against(&groups, now)?;
    }
    recorder.write_groups(&groups, new.chosen)
}

/// The load is read only where it can matter: to a capacity, or to a choice.
fn fleet<'a>(
    settings: &Settings<'a>,
    chooses: bool,
    now: i64,
    context: &Context<'a>,
) -> Result<Fleet<'a>, Stop> {
    let read = |constraint: Input<'a, '_>| Constraint::read(constraint, &settings.inventory.clock);
    let mut constraints =
        settings.constraints.matching(context, &context.request.labels, |_| Ok(true), read)?;
    constraints.retain(|Constraint { name, schedule, .. }| {
        Clock::holds(RuleId { name, is_object: false }, schedule.as_ref(), now, context)
    });
    let mut fleet =
        Fleet::new(settings.inventory.survey(now, context)?, Constraints::new(constraints), context);
    if !settings.load_from.is_empty() && (chooses || fleet.has_capacities()) {
        load::count(&mut fleet, settings, context)?;
    }
    Ok(fleet)
}
