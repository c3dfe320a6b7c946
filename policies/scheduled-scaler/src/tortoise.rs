//! Resources in a Tortoise's `resourcePolicy`, and the HPA that it manages.

use serde_json::{Map, Value};
use wherewhen_shared::baseline::{Draft, Place};
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::kubernetes::cluster::{Kind, Query};
use wherewhen_shared::text::{limits, names};
use wherewhen_shared::{Context, Stop};

use crate::bounds::Absent;
use crate::containers::{Amounts, Container};
use crate::kinds::TORTOISE;

const POLICIES: &str = "resourcePolicy";
const NAME: &str = "containerName";

pub fn copy(object: Json<'_>, fields: &mut Map<String, Value>) -> Result<(), Stop> {
    fields.insert(POLICIES.to_owned(), object.at(&["spec", POLICIES]).to_value()?);
    Ok(())
}

/// `named` counts the containers in the rules.
pub fn check_size(object: Json<'_>, named: usize) -> Result<(), Stop> {
    let in_policy = |part| object.at(&[part, "autoscalingPolicy"]).items().count();
    let count = object
        .at(&["spec", POLICIES])
        .items()
        .count()
        .max(in_policy("spec"))
        .max(in_policy("status"))
        .max(named);
    if count > limits::TORTOISE_CONTAINERS {
        return Err(Stop::reject(limits::exceeded(
            count,
            "containers of a Tortoise",
            limits::TORTOISE_CONTAINERS,
        )));
    }
    Ok(())
}

pub fn put_back(draft: &Draft, edits: &mut Edits<'_>) -> Result<(), Stop> {
    let place = Place::new(&[POLICIES]);
    // Our entries were taken out and added again. If that only moved them, they stay where they were.
    if sorted_items(draft.incoming(&place)) == sorted_items(draft.get(&place)) {
        return Ok(());
    }
    edits.set(&["spec", POLICIES], draft.get(&place).cloned())
}

fn sorted_items(list: Option<&Value>) -> Option<Vec<String>> {
    let mut items: Vec<_> = list?.as_array()?.iter().map(Value::to_string).collect();
    items.sort_unstable();
    Some(items)
}

pub fn containers<'v>(get: impl Fn(&Place) -> Option<&'v Value>) -> Vec<Container> {
    Container::all_in(get(&Place::new(&[POLICIES])), NAME, false)
}

/// A Tortoise has no pod template, so these are its containers too.
pub fn autoscaled_containers(object: Json<'_>) -> impl Iterator<Item = &str> {
    let policies =
        ["spec", "status"].into_iter().flat_map(move |part| object.at(&[part, "autoscalingPolicy"]).items());
    policies.filter_map(|policy| policy.get(NAME).as_str())
}

pub fn amounts(container: &Container) -> Amounts {
    Amounts {
        base: Place::new(&[POLICIES]).item(NAME, &container.name),
        low: ("minAllocatedResources", Absent::Is("0")),
        high: "maxAllocatedResources",
    }
}

/// Whether the Tortoise of this name manages the request's HPA.
pub fn manages(tortoise: &str, context: &Context<'_>) -> Result<bool, Stop> {
    if names::object_name(tortoise).is_err() {
        return Ok(false);
    }
    let request = &context.request;
    let query =
        Query::new(Kind::of(TORTOISE), Some(request.namespace), &["status.targets.horizontalPodAutoscaler"]);
    let named = context
        .get(query, tortoise)?
        .and_then(|found| found.at(&["status", "targets", "horizontalPodAutoscaler"]).as_str());
    Ok(named.is_some_and(|name| !name.is_empty() && name == request.name))
}
