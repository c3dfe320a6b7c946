//! Holding the floors and ceilings that are in force on one object.

use std::collections::BTreeSet;

use wherewhen_shared::baseline::{Draft, Records};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::rules::timed::TimeSettings;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use crate::bounds::Bounds;
use crate::caps::{Caps, would_lose_volumes};
use crate::containers::{RESOURCES, Work};
use crate::floors::{self, Floors};
use crate::kinds::{Containers, Scalable, Sleep, TORTOISE};
use crate::lowering::Lowering;
use crate::plan::{Plan, Planner};
use crate::reason::Reason;
use crate::refs::Aim;
use crate::waking::{Scene, Waking};
use crate::{pod_level, template, tortoise, tracing, undo};

pub fn decide<'a>(
    scalable: &Scalable<'_>,
    settings: &TimeSettings<'a, Floors<'a>>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let (mut aim, has_controller) = (Aim::at(context), context.request.controller().is_some());
    let concerns = |rule| Ok(aim.is_of(rule)? && !Lowering::is_excused(rule, scalable, has_controller));
    match settings.evaluate(context, concerns) {
        Ok(evaluation) => hold(scalable, &evaluation, settings.now(context), context),
        Err(Stop::ReadFailed(cause)) if settings.json.get("onError").as_str() != Some("reject") => {
            keep_dropped_record(scalable, cause, context)
        }
        Err(stop) => Err(stop),
    }
}

/// A write that drops the record and leaves the object as we have it would lose the value to wake to.
fn keep_dropped_record<'a>(
    scalable: &Scalable<'_>,
    cause: String,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let (object, key) = (context.request.object, context.own_key(keys::SCALING.baseline));
    let has_dropped = |old: &Json<'_>| annotation(*old, &key).is_some() && annotation(object, &key).is_none();
    let is_same = |old: &Json<'_>| scalable.copy(*old, false).ok() == scalable.copy(object, false).ok();
    let Some(old) = context.request.old.filter(has_dropped).filter(is_same) else {
        return Err(Stop::ReadFailed(cause));
    };
    context.warn(format!("admitted with only its record put back: {cause}"));
    let mut decision = Decision::unchanged(context);
    for key in
        [keys::SCALING.baseline, keys::SCALING.due, keys::SCALING.rules].map(|key| context.own_key(key))
    {
        decision.edits.annotate(&key, annotation(old, &key))?;
    }
    Ok(decision)
}

fn hold<'a>(
    scalable: &Scalable<'_>,
    evaluation: &Evaluation<'a, Floors<'a>>,
    now: i64,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let (rules, replicas) = (&evaluation.in_force, scalable.replicas());
    let has_template = scalable.containers == Containers::InPodTemplate;
    let (mut draft, work) = open(scalable, evaluation, now, context)?;
    let floor = floors::highest(rules, |floors| floors.replicas.as_ref()).map(|floor| floor.amount);
    let mut caps = Caps::of(rules, scalable);
    if !caps.is_empty() && would_lose_volumes(context.request.object) {
        context.warn(format!(
            "this {} is never lowered: its persistentVolumeClaimRetentionPolicy.whenScaled is Delete, so its volumes would go",
            context.request.kind
        ));
        caps = Caps::default();
    }

    let count_place = replicas.as_ref().map(|replicas| &replicas.low.field.place);
    let scaled = scalable.least.as_ref().zip(count_place).filter(|_| scalable.sleep == Sleep::AtZero);
    let waking = scaled
        .and_then(|(count, place)| Scene { count, rules, caps: &caps, now, context }.waking(&draft, place));
    let mut waking: Waking = waking.unwrap_or_default();
    let mut recorded = recorded_resources(scalable, &draft);
    if let Some(replicas) = &replicas {
        if waking.bypassed.is_none() && is_recorded(replicas, has_template, &draft, floor, context) {
            recorded.insert(0, replicas.clone());
        }
        waking.prepare(&mut draft, &replicas.low.field.place, floor);
    }

    let mut overridden: Vec<_> = recorded.iter().flat_map(Bounds::fields).cloned().collect();
    overridden.extend(scalable.switch().map(|(field, _)| field));
    if has_template && work != Work::None {
        overridden.extend(RESOURCES.map(pod_level::bounds).iter().flat_map(Bounds::fields).cloned());
    }
    let applied_caps = if waking.woken_at.is_some() { Caps::default() } else { caps.clone().above(floor) };
    let mut plan = Plan::default();
    draft.settle(&overridden, |owners| {
        plan = Planner { scalable, caps: &applied_caps, rules, owners, context }.plan(&recorded, work);
        std::mem::take(&mut plan.changes)
    })?;
    tracing::losers(rules, &caps, (&plan.held, plan.asleep_by), context);
    if !plan.held.is_empty() {
        warn_of_other_writers(scalable, &draft, context);
    }

    let mut decision = Decision::unchanged(context);
    let reasons = [
        (!plan.held.is_empty()).then_some(Reason::Floored { floors: plan.held }),
        (!plan.lowered.is_empty()).then_some(Reason::Lowered { caps: plan.lowered }),
        plan.asleep_by.map(|rule| Reason::Asleep { rule }),
        waking.woken_at.map(|at| Reason::Woken { at }),
        (!plan.restored.is_empty()).then_some(Reason::Restored { fields: plan.restored }),
    ];
    reasons.iter().flatten().for_each(|reason| decision.because(reason, context));
    if let Some(place) = count_place {
        waking.record(&mut draft, place, &caps);
        if has_template {
            // Within a window, an entry that a rollback brings back fits as well as the stored one does.
            draft.date(place, context.request.old_generation());
        }
    }
    scalable.put_back(draft, context, &mut decision.edits)?;
    evaluation.stamp_with(&keys::SCALING, &mut decision, context)?;
    Ok(decision)
}

fn open(
    scalable: &Scalable<'_>,
    evaluation: &Evaluation<'_, Floors<'_>>,
    now: i64,
    context: &Context<'_>,
) -> Result<(Draft, Work), Stop> {
    let (request, has_template) = (&context.request, scalable.containers == Containers::InPodTemplate);
    let mut records = Records::among_rivals(&keys::SCALING, now, context);
    if let Some(count) = scalable.least.filter(|_| has_template)
        && request.old.is_some_and(|old| old.at(count.path).raw() == request.object.at(count.path).raw())
        && request.may_be_rollback()
    {
        records.keep_holder(count.name);
    }
    let may_bring_floors_back =
        has_template && evaluation.effects().any(Floors::has_resources) && request.is_rollback();
    let has_floors = evaluation.in_force.iter().any(|rule| rule.effect.has_resources());
    let crowding =
        (has_floors || may_bring_floors_back).then(|| crowding(scalable, evaluation, request.object));
    let work = match &crowding {
        Some(None) => Work::Floor,
        _ if records.ids().iter().any(|id| scalable.least.is_none_or(|count| id != count.name)) => {
            Work::GiveBack
        }
        _ => Work::None,
    };
    if let Some(why) = crowding.flatten().filter(|_| has_floors) {
        context.warn(format!("no resource floor applies: {why}"));
    }
    let mut draft = records.into_draft(scalable.copy(request.object, work != Work::None)?);
    if let Some(old) = request.old.filter(|_| may_bring_floors_back && work == Work::Floor) {
        undo::drop_returned_floors(&mut draft, &scalable.copy(old, true)?, evaluation);
    }
    Ok((draft, work))
}

fn crowding(
    scalable: &Scalable<'_>,
    evaluation: &Evaluation<'_, Floors<'_>>,
    object: Json<'_>,
) -> Option<String> {
    match scalable.containers {
        Containers::None => None,
        Containers::InPodTemplate => template::crowding(object),
        Containers::InResourcePolicy => {
            let named = evaluation.in_force.iter().flat_map(|rule| rule.effect.named_containers());
            tortoise::crowding(object, named.collect::<BTreeSet<_>>().len())
        }
    }
}

/// Whether the request's records may be about the replicas, and are to be believed.
fn is_recorded(
    replicas: &Bounds,
    has_template: bool,
    draft: &Draft,
    floor: Option<&Quantity>,
    context: &Context<'_>,
) -> bool {
    draft.has_record()
        && !(has_template
            && undo::has_stale_replicas(draft, &replicas.low.field.place, floor, context.request.old))
}

fn recorded_resources(scalable: &Scalable<'_>, draft: &Draft) -> Vec<Bounds> {
    if !draft.has_record() {
        return Vec::new();
    }
    let containers = scalable.containers(|place| draft.get(place));
    containers.iter().flat_map(|container| scalable.resources(container)).collect()
}

fn warn_of_other_writers(scalable: &Scalable<'_>, draft: &Draft, context: &Context<'_>) {
    let request = &context.request;
    // A Tortoise's HPA is floored together with the Tortoise.
    let is_tortoises =
        request.controller().is_some_and(|owner| owner.get("kind").as_str() == Some(TORTOISE.kind));
    if draft.has_overrides() && !is_tortoises {
        context.warn_of_controller("the floor");
    }
    let is_set = |key: &&&str| annotation(request.object, key).is_some_and(|value| value != "false");
    // A pause of ours ends with this write.
    let unpauses =
        scalable.switch().is_some_and(|(field, _)| draft.incoming(&field.place) != draft.get(&field.place));
    if let Some(key) = scalable.paused_by.iter().find(is_set).filter(|_| !unpauses) {
        context.warn(format!("the floor has no effect while this {} has the annotation {key}", request.kind));
    }
}
