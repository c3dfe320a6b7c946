//! Holding the floors that are in force on one object.

use wherewhen_shared::baseline::{Draft, Records};
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::rules::timed::TimeSettings;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use crate::bounds::Bounds;
use crate::containers::RESOURCES;
use crate::floors::{self, Floors};
use crate::kinds::{Containers, Scalable, TORTOISE};
use crate::plan::{Plan, Planner};
use crate::reason::Reason;
use crate::refs::Aim;
use crate::{pod_level, undo};
use wherewhen_shared::json::Json;

pub fn decide<'a>(
    scalable: &Scalable,
    settings: &TimeSettings<'a, Floors<'a>>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let request = &context.request;
    let mut aim = Aim::at(context);
    let evaluation = settings.evaluate(context, |rule| aim.is_of(rule))?;
    let (rules, replicas) = (&evaluation.in_force, scalable.replicas());
    let has_template = scalable.containers == Containers::InPodTemplate;

    let mut records = Records::among_rivals(&keys::SCALING, settings.now(context), context);
    let count_on = |object: Json<'a>| object.at(scalable.least.path).raw();
    if has_template
        && request.old.map(count_on) == Some(count_on(request.object))
        && request.may_be_rollback()
    {
        records.keep_holder(&replicas.title);
    }
    let may_bring_floors_back =
        has_template && evaluation.effects().any(Floors::has_resources) && request.is_rollback();
    let with_containers = may_bring_floors_back
        || rules.iter().any(|rule| rule.effect.has_resources())
        || records.ids().iter().any(|id| *id != replicas.title);
    let mut draft = records.into_draft(scalable.copy(request.object, with_containers)?);
    if let (true, Some(old)) = (may_bring_floors_back, request.old) {
        undo::drop_returned_floors(&mut draft, &scalable.copy(old, true)?, &evaluation);
    }

    let recorded = recorded_bounds(scalable, &draft, &evaluation, context);
    let mut overridden: Vec<_> = recorded.iter().flat_map(Bounds::fields).cloned().collect();
    if has_template && with_containers {
        overridden.extend(RESOURCES.map(pod_level::bounds).iter().flat_map(Bounds::fields).cloned());
    }
    let mut plan = Plan::default();
    draft.settle(&overridden, |owners| {
        plan = Planner { scalable, rules, owners, context }.plan(&recorded, with_containers);
        std::mem::take(&mut plan.changes)
    })?;
    if has_template {
        // Within a window, an entry that a rollback brings back fits as well as the stored one does.
        draft.date(&replicas.low.field.place, request.old_generation());
    }

    let mut decision = Decision::unchanged(context);
    if !plan.held.is_empty() {
        warn_of_other_writers(scalable, &draft, context);
        decision.because(&Reason::Floored { floors: plan.held }, context);
    }
    if !plan.restored.is_empty() {
        decision.because(&Reason::Restored { fields: plan.restored }, context);
    }
    scalable.put_back(draft, context, &mut decision.edits)?;
    evaluation.stamp_with(&keys::SCALING, &mut decision, context)?;
    Ok(decision)
}

/// The replicas and each container's resources, if the request's records may be about them.
fn recorded_bounds(
    scalable: &Scalable,
    draft: &Draft,
    evaluation: &Evaluation<'_, Floors<'_>>,
    context: &Context<'_>,
) -> Vec<Bounds> {
    if !draft.has_record() {
        return Vec::new();
    }
    let replicas = scalable.replicas();
    let floor =
        floors::highest(&evaluation.in_force, |floors| floors.replicas.as_ref()).map(|floor| floor.amount);
    let is_stale = scalable.containers == Containers::InPodTemplate
        && undo::has_stale_replicas(draft, &replicas.low.field.place, floor, context.request.old);
    let containers = scalable.containers(|place| draft.get(place));
    let resources = containers.iter().flat_map(|container| scalable.resources(container));
    (!is_stale).then_some(replicas).into_iter().chain(resources).collect()
}

fn warn_of_other_writers(scalable: &Scalable, draft: &Draft, context: &Context<'_>) {
    let request = &context.request;
    // A Tortoise's HPA is floored together with the Tortoise.
    let is_tortoises =
        request.controller().is_some_and(|owner| owner.get("kind").as_str() == Some(TORTOISE.kind));
    if draft.has_overrides() && !is_tortoises {
        context.warn_of_controller("the floor");
    }
    let is_set = |key: &&&str| annotation(request.object, key).is_some_and(|value| value != "false");
    if let Some(key) = scalable.paused_by.iter().find(is_set) {
        context.warn(format!("the floor has no effect while this {} has the annotation {key}", request.kind));
    }
}
