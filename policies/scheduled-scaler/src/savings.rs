//! What the overrides on a stored object hold back of its pods' requests, or add to them.
//!
//! For example, a Deployment whose owner has 3 replicas of 500m is asleep, so the change is 3 times -500m. An HPA
//! whose minimum is raised from 2 to 20 adds 18 pods of its workload.

use serde_json::Value;
use wherewhen_shared::Context;
use wherewhen_shared::contract::{Record, RequestChange};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::{annotation, annotations_by_instance};
use wherewhen_shared::text::keys;

use crate::autoscaler::Target;
use crate::containers::RESOURCES;
use crate::kinds::known::KINDS;
use crate::kinds::{Autoscaler, Field, Layout, Quirk, Scaling};
use crate::resources::PodRequests;
use crate::settings::{Kinds, Settings, floors};

pub fn request_change<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Option<RequestChange> {
    let request = &context.request;
    let record = own_record(request.object, context)?;
    // An operator's kinds have their pods in places that only the operator knows.
    let layout = KINDS.iter().find(|row| request.is(row.resource.group(), row.resource.kind))?.layout;
    match layout.scaling {
        Scaling::Replicas(field) => of_workload(&field, &record, context),
        Scaling::Autoscaler(counts) if floors::may_read_targets(settings) => {
            of_autoscaler(&counts, &layout, &record, context)
        }
        Scaling::Autoscaler(_) | Scaling::None => None,
    }
}

fn own_record(object: Json<'_>, context: &Context<'_>) -> Option<Record> {
    Record::decode(annotation(object, &context.own_key(keys::SCALING.baseline))?)
}

fn count(recorded: Option<&Value>, field: &Field<'_>) -> Option<u32> {
    recorded.map_or(field.default, |count| count.as_u64()?.try_into().ok())
}

fn change(of_resource: impl Fn(&str) -> f64, replicas_of: Option<String>) -> RequestChange {
    let [cores, bytes] = RESOURCES.map(of_resource);
    RequestChange { millicores: (cores * 1000.0).round() as i64, bytes: bytes.round() as i64, replicas_of }
}

fn of_workload(field: &Field<'_>, record: &Record, context: &Context<'_>) -> Option<RequestChange> {
    let request = &context.request;
    let present = field.read_count(request.object).or(field.default)?;
    let entry = record.fields.get(field.id);
    let mut added_pods = 0.0;
    if let Some(entry) = entry {
        let owners = count(entry.was.as_ref(), field)?;
        let written = count(entry.wrote.as_ref(), field)?;
        // Scaling beyond either count is someone else's doing.
        let by_rules = present.max(owners.min(written)).min(owners.max(written));
        added_pods = f64::from(by_rules) - f64::from(owners);
    }
    let pods = f64::from(present);
    let pod = PodRequests::of(request.object, record)?;
    Some(change(
        |resource| pods * pod.present(resource) - (pods - added_pods) * pod.owners(resource),
        entry.map(|_| format!("{}/{}", request.kind, request.name)),
    ))
}

/// The fewest and the most replicas that an autoscaler allows, when its fields have these values.
fn range(
    counts: &Autoscaler<'_>,
    layout: &Layout<'_>,
    value: impl Fn(&Field<'_>) -> Option<Value>,
) -> Option<(u32, u32)> {
    let paused_at = layout.switch.and_then(|switch| value(&switch.field)?.as_str()?.parse().ok());
    if let Some(replicas) = paused_at {
        return Some((replicas, replicas));
    }
    let count = |field: &Field<'_>| count(value(field).as_ref(), field);
    Some((counts.idle.as_ref().and_then(count).or(count(&counts.min))?, count(&counts.max)?))
}

/// The load is not known, so this is the least that a ceiling holds back, or the most that a floor adds.
fn of_autoscaler(
    counts: &Autoscaler<'_>,
    layout: &Layout<'_>,
    record: &Record,
    context: &Context<'_>,
) -> Option<RequestChange> {
    let autoscaler = context.request.object;
    let (least, most) = range(counts, layout, |field| field.read(autoscaler))?;
    let (owners_least, _) = range(counts, layout, |field| match record.fields.get(field.id) {
        Some(entry) => entry.was.clone(),
        None => field.read(autoscaler),
    })?;
    let pods = owners_least.min(most).max(least);
    if pods == owners_least {
        return None;
    }

    // The pods of an operator's kind are not counted.
    let no_own_kinds = Kinds::default();
    let target = Target::of(autoscaler, &no_own_kinds)?;
    let workload = target.read_with_template(context)?;
    let is_off = workload.at(&["spec", "replicas"]).as_number() == Some("0")
        && annotations_by_instance(workload, keys::SCALING.baseline).next().is_none();
    // An HPA leaves a workload alone that its owner has turned off.
    if is_off && layout.quirk != Quirk::ScaledObject {
        return None;
    }
    // The workload itself tells what a resource floor adds to each pod.
    let workloads_record = own_record(workload, context).unwrap_or_default();
    let pod = PodRequests::of(workload, &workloads_record)?;
    let added_pods = f64::from(pods) - f64::from(owners_least);
    Some(change(|resource| added_pods * pod.owners(resource), Some(target.reference())))
}
