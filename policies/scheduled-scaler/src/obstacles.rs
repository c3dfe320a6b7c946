//! Reasons to leave an object running, though a rule asks to lower it.

use wherewhen_shared::Context;
use wherewhen_shared::baseline::Draft;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::{Kind, Query};
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::text::message::quote;

use crate::kinds::known::KEDA_PAUSED;
use crate::kinds::{Layout, Quirk};

pub const RETENTION: &str = "spec.persistentVolumeClaimRetentionPolicy";

/// Each with its reason, in words.
pub enum Obstacle {
    /// Nothing is lowered, and what was lowered comes back.
    NoLowering(String),
    /// Ceilings hold, but it does not sleep.
    NoSleep(String),
    /// It stays asleep if it is, and otherwise waits for another object.
    NoSleepYet(String),
    /// What is lowered stays so, and nothing more is, until a read succeeds.
    Unread(String),
}

impl Obstacle {
    pub fn warn(&self, context: &Context<'_>) {
        let kind = context.request.kind;
        match self {
            Self::NoLowering(why) => context.warn(format!("this {kind} is not lowered: {why}")),
            Self::NoSleep(why) => context.warn(format!("this {kind} is not put to sleep: {why}")),
            Self::NoSleepYet(why) => context.warn(format!("this {kind} is not put to sleep yet: {why}")),
            Self::Unread(why) => context.warn_incomplete(format!("this {kind} is left as it is: {why}")),
        }
    }

    /// What the object itself shows.
    pub fn on_object(layout: &Layout<'_>, draft: &Draft, context: &Context<'_>) -> Option<Self> {
        let object = context.request.object;
        if let Some(why) = why_never_lowered(layout.quirk, object) {
            return Some(Self::NoLowering(format!("it {why}")));
        }
        match layout.quirk {
            Quirk::ScaledObject => frozen_by_owner(object),
            Quirk::VirtualMachine => would_not_start_again(layout, draft),
            Quirk::Postgresql => operator_deletes_volumes(context),
            Quirk::None | Quirk::Deployment | Quirk::CronJob | Quirk::StartsJobs | Quirk::DaemonSet => None,
        }
    }
}

/// For a workload. The words go on from its name.
pub fn why_never_lowered(quirk: Quirk, workload: Json<'_>) -> Option<&'static str> {
    let spec = workload.get("spec");
    if spec.at(&["persistentVolumeClaimRetentionPolicy", "whenScaled"]).as_str() == Some("Delete") {
        Some("has persistentVolumeClaimRetentionPolicy.whenScaled: Delete, so its volumes would go")
    } else if quirk == Quirk::Deployment && spec.get("paused").as_bool() == Some(true) {
        Some("is paused, so it would wake with only its newest pods, which may be broken")
    } else {
        None
    }
}

/// KEDA takes any value of these annotations for true, unless Go reads it as false.
pub fn is_keda_flag_set(object: Json<'_>, key: &str) -> bool {
    annotation(object, key).is_some_and(|value| !["0", "f", "F", "false", "False", "FALSE"].contains(&value))
}

fn frozen_by_owner(scaled_object: Json<'_>) -> Option<Obstacle> {
    let keys = [KEDA_PAUSED, "autoscaling.keda.sh/paused-scale-out"];
    let key = keys.into_iter().find(|key| is_keda_flag_set(scaled_object, key))?;
    Some(Obstacle::NoSleep(format!(
        "it has the annotation {key}, so KEDA would not scale its workload up again"
    )))
}

/// `Manual` would leave it off in the morning, and `Once` would run it a second time.
fn would_not_start_again(layout: &Layout<'_>, draft: &Draft) -> Option<Obstacle> {
    let strategy = draft.get(&layout.switch?.field.place())?.as_str()?;
    let is_safe = ["Always", "RerunOnFailure", "Halted", "true", "false"].contains(&strategy);
    (!is_safe).then(|| {
        Obstacle::NoSleep(format!("with the runStrategy {}, it would not go on as it was", quote(strategy)))
    })
}

fn operator_deletes_volumes(context: &Context<'_>) -> Option<Obstacle> {
    let request = &context.request;
    if request.name.is_empty() {
        return None;
    }
    let query = Query::new(Kind::of(Resource::STATEFUL_SET), Some(request.namespace), &[RETENTION]);
    match context.get(query, request.name) {
        Ok(found) => why_never_lowered(Quirk::None, found?)
            .map(|why| Obstacle::NoLowering(format!("its StatefulSet {why}"))),
        Err(failure) => Some(Obstacle::Unread(failure.into_message())),
    }
}
