//! What an owner would not expect of an object that a rule holds.

use wherewhen_shared::baseline::Draft;
use wherewhen_shared::json::Json;
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::quote;

use crate::kinds::Quirk;
use crate::kinds::known::{KEDA_PAUSED, KEDA_PAUSED_REPLICAS, TORTOISE};
use crate::obstacles::is_keda_flag_set;
use crate::reason::Report;
use crate::scene::Scene;
use crate::settings::{Floors, Lowering};

pub fn give(scene: &Scene<'_, '_>, report: &Report<'_>, draft: &Draft) {
    if !report.floors.is_empty() {
        of_other_writers(scene, draft);
    }
    let Some(rule) = report.turned_off_by else { return };
    match scene.layout.quirk {
        Quirk::CronJob => of_missed_job(scene, draft),
        Quirk::StartsJobs | Quirk::ScaledObject => {}
        Quirk::None | Quirk::Deployment | Quirk::DaemonSet | Quirk::VirtualMachine | Quirk::Postgresql => {
            of_deploy_at_night(rule, scene);
        }
    }
}

fn turns_off(rule: &Floors<'_>) -> bool {
    matches!(rule.lowering, Some(Lowering::Sleep | Lowering::Ceiling { replicas: Some(0), .. }))
}

/// When the last of the windows ends that keep it off now. `None` if that is never, or is not known.
fn end_of_sleep(scene: &Scene<'_, '_>) -> Option<i64> {
    let rules = scene.evaluation.in_force.iter().filter(|rule| turns_off(&rule.effect));
    rules.map(|rule| rule.until).reduce(|a, b| Some(a?.max(b?)))?
}

/// `helm --wait` and `kubectl rollout status` succeed at once where there is no pod to wait for.
fn of_deploy_at_night(rule: &str, scene: &Scene<'_, '_>) {
    const TEMPLATE: &[&str] = &["spec", "template"];
    let request = &scene.context.request;
    if request.old.is_some_and(|old| old.at(TEMPLATE).same_as(request.object.at(TEMPLATE))) {
        return;
    }
    let or_later = if scene.evaluation.dormant.iter().any(turns_off) { " or later" } else { "" };
    let until =
        end_of_sleep(scene).map(|end| format!(" until {}{or_later}", format_utc(end))).unwrap_or_default();
    scene.context.warn(format!(
        "this {} is asleep by rule {}{until}, so no pod starts now; to wake it, run `wherewhen suspend` on it, or annotate it with {}",
        request.kind,
        quote(rule),
        keys::SUSPEND_UNTIL
    ));
}

/// A CronJob that is resumed runs the latest job that it missed, unless its deadline for that has passed.
fn of_missed_job(scene: &Scene<'_, '_>, draft: &Draft) {
    let Scene { context, now, .. } = *scene;
    let timing = |object: Json<'_>| {
        ["schedule", "timeZone", "startingDeadlineSeconds"]
            .map(|key| object.at(&["spec", key]).raw().to_owned())
    };
    let was_asleep =
        scene.layout.fields().any(|field| draft.records().of_old_object().fields.contains_key(field.id));
    if was_asleep && context.request.old.is_some_and(|old| timing(old) == timing(context.request.object)) {
        return;
    }
    let Some(end) = end_of_sleep(scene) else { return };
    let spec = context.request.object.get("spec");
    let Some(missed) = last_firing(spec, end).filter(|firing| (now..end).contains(firing)) else { return };
    let deadline =
        spec.get("startingDeadlineSeconds").as_number().and_then(|seconds| seconds.parse::<i64>().ok());
    if deadline.is_none_or(|deadline| end - missed <= deadline) {
        context.warn(format!(
            "this CronJob will run its job of {} late, when it wakes at {}; to skip that job, set startingDeadlineSeconds below {}",
            format_utc(missed),
            format_utc(end),
            end - missed
        ));
    }
}

/// Without a `timeZone`, it goes by the controller manager's, which is UTC as a rule.
fn last_firing(spec: Json<'_>, until: i64) -> Option<i64> {
    let zone = spec.get("timeZone").as_str().unwrap_or("UTC");
    Schedule::of_firings(spec.get("schedule").as_str()?, zone).ok()?.state(until).window?.start
}

fn of_other_writers(scene: &Scene<'_, '_>, draft: &Draft) {
    let context = scene.context;
    let request = &context.request;
    // A Tortoise's HPA is floored together with the Tortoise.
    let is_tortoises =
        request.controller().is_some_and(|owner| owner.get("kind").as_str() == Some(TORTOISE.kind));
    if draft.has_overrides() && !is_tortoises {
        context.warn_of_controller("the floor");
    }
    if scene.layout.quirk != Quirk::ScaledObject {
        return;
    }
    // A pause of ours ends with this write.
    let stays_paused = scene.layout.switch.is_some_and(|switch| draft.get(&switch.field.place()).is_some());
    let paused_by = match stays_paused {
        true => Some(KEDA_PAUSED_REPLICAS),
        false => is_keda_flag_set(request.object, KEDA_PAUSED).then_some(KEDA_PAUSED),
    };
    if let Some(key) = paused_by {
        context.warn(format!("the floor has no effect while this {} has the annotation {key}", request.kind));
    }
}
