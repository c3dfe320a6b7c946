//! `wherewhen.policy/awake`: an owner's own hours, which replace the sleep rules for an object or a namespace.

use wherewhen_shared::admission::{Standing, Timetable};
use wherewhen_shared::json::Json;
use wherewhen_shared::rules::{Clock, Evaluation, Scoped};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::text::keys::AWAKE;
use wherewhen_shared::text::message::quote;
use wherewhen_shared::{Context, Refusal, Stop};

use crate::kinds::Layout;
use crate::settings::{Floors, Settings, refs};

/// The annotation's value, which is null if there is none.
fn written_on(object: Json<'_>) -> Json<'_> {
    object.at(&["metadata", "annotations", AWAKE])
}

/// When it is asleep by this value. `None` is never.
fn sleep_by(written: Json<'_>, clock: &Clock<'_>) -> Result<Option<Schedule>, String> {
    let text = written.str_or_empty().trim();
    if text.eq_ignore_ascii_case("always") {
        return Ok(None);
    }
    let awake =
        if text.eq_ignore_ascii_case("never") { clock.never() } else { clock.calendar_or_hours(written) };
    awake
        .map(|awake| Some(awake.outside()))
        .map_err(|problem| format!("{} {problem}; or write always or never", quote(text)))
}

/// An object with a controller is left to that, and may only have a copy of its annotations.
fn can_sleep(layout: &Layout<'_>, context: &Context<'_>) -> bool {
    layout.can_sleep() && context.request.controller().is_none()
}

/// Answers whoever sets or changes the annotation.
pub fn check_write(settings: &Settings<'_>, context: &Context<'_>) -> Result<(), Refusal> {
    let request = &context.request;
    let written = written_on(request.object);
    let is_unchanged = request.old.is_some_and(|old| written_on(old).same_as(written));
    if written.is_null() || is_unchanged || request.controller().is_some() {
        return Ok(());
    }
    let limits = settings.limits();
    let is_heeded =
        request.is_namespace() || limits.kinds.layout_of(request).is_some_and(|layout| layout.can_sleep());
    if !limits.has_owner_hours {
        context
            .warn(format!("{AWAKE} does nothing here: the policy's settings do not have ownerHours: true"));
    } else if !is_heeded {
        context.warn(format!(
            "{AWAKE} does nothing on a {}; put it on the workload, or on the Namespace",
            request.kind
        ));
    } else if let Err(problem) = sleep_by(written, settings.clock()) {
        return Err(Refusal::Denied(format!("the annotation {AWAKE} is not valid: {problem}")));
    }
    Ok(())
}

/// The value that counts for the request's object, and where it is.
fn find<'a>(
    layout: &Layout<'_>,
    settings: &Settings<'a>,
    context: &Context<'a>,
) -> Result<Option<(Json<'a>, &'static str)>, Stop> {
    if !(settings.limits().has_owner_hours && context.install.is_selected && can_sleep(layout, context)) {
        return Ok(None);
    }
    let own = written_on(context.request.object);
    if !own.is_null() {
        return Ok(Some((own, "the object")));
    }
    let of_namespace = context.namespace()?.map(|(namespace, _)| written_on(*namespace));
    Ok(of_namespace.filter(|written| !written.is_null()).map(|written| (written, "its Namespace")))
}

/// The rules for the request's object, with its owner's hours in place of the sleep rules.
pub fn evaluate<'a>(
    layout: &Layout<'_>,
    settings: &Settings<'a>,
    context: &Context<'a>,
) -> Result<Evaluation<'a, Floors<'a>>, Stop> {
    let found = find(layout, settings, context);
    let owners_rule = found.clone().map(|found| {
        let (written, place) = found?;
        let leave_awake = |problem| {
            context.warn(format!(
                "this {} is left awake, since {AWAKE} on {place} is not valid: {problem}",
                context.request.kind
            ))
        };
        let mut rule = Scoped::always(AWAKE, Floors::sleep());
        rule.scope.schedule = Some(sleep_by(written, settings.clock()).map_err(leave_awake).ok()??);
        Some(rule)
    });
    let mut aim = refs::Aim::at(context, layout);
    let miss = |rule: Json<'a>| match aim.miss(rule)? {
        None if !rule.at(&["strategy", "sleep"]).is_null() => Ok(found.clone()?.map(|(_, place)| {
            Standing::Skipped { why: format!("{AWAKE} on {place} replaces the sleep rules") }
        })),
        miss => Ok(miss),
    };
    settings.evaluate_with(owners_rule, miss, context)
}

/// Whether the annotation is known to count for the request's object.
pub fn replace_sleep_rules<'a>(layout: &Layout<'_>, settings: &Settings<'a>, context: &Context<'a>) -> bool {
    matches!(find(layout, settings, context), Ok(Some(_)))
}

/// Whether an object has the annotation itself, and the policy heeds that.
pub fn has_own(object: Json<'_>, settings: &Settings<'_>) -> bool {
    settings.limits().has_owner_hours && !written_on(object).is_null()
}

/// Adds the sleep that these objects' annotations ask for.
pub fn add_to<'a>(
    mut timetable: Timetable<'a>,
    settings: &Settings<'a>,
    objects: &[Json<'a>],
) -> Timetable<'a> {
    for object in objects.iter().copied().filter(|object| has_own(*object, settings)) {
        let [namespace, name] = ["namespace", "name"].map(|key| object.at(&["metadata", key]).str_or_empty());
        let slash = if namespace.is_empty() { "" } else { "/" };
        let title = format!("{AWAKE} on {} {namespace}{slash}{name}", object.get("kind").str_or_empty());
        timetable.add(title, sleep_by(written_on(object), settings.clock()).ok().flatten());
    }
    timetable
}
