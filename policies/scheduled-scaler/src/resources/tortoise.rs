//! Resources in a Tortoise's `resourcePolicy`.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Place};
use wherewhen_shared::json::{Edits, Json, text_at};
use wherewhen_shared::text::limits;

use crate::bounds::Absent;
use crate::containers::{Amounts, Container};

const POLICIES: &str = "resourcePolicy";
const NAME: &str = "containerName";
const NAME_POINTER: &str = "/containerName";

/// A list that is too long for floors is held as a map by name, so that giving back searches nothing.
pub fn copy(object: Json<'_>, fields: &mut Map<String, Value>) -> Result<(), Stop> {
    let copied = match object.at(&["spec", POLICIES]).to_value()? {
        Value::Array(items) if items.len() > limits::TORTOISE_CONTAINERS => {
            let mut by_name = Map::new();
            for item in items {
                by_name.entry(text_at(&item, NAME_POINTER).to_owned()).or_insert(item);
            }
            by_name.into()
        }
        other => other,
    };
    fields.insert(POLICIES.to_owned(), copied);
    Ok(())
}

/// Why its containers get no floors, if they are too many. `named` counts those in the rules.
pub fn crowding(object: Json<'_>, named: usize) -> Option<String> {
    let lists = [["spec", POLICIES], ["spec", "autoscalingPolicy"], ["status", "autoscalingPolicy"]];
    let count = lists.iter().map(|path| object.at(path).items().count()).fold(named, usize::max);
    (count > limits::TORTOISE_CONTAINERS)
        .then(|| limits::exceeded(count, "containers of a Tortoise", limits::TORTOISE_CONTAINERS))
}

pub fn put_back(draft: &Draft, object: Json<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
    let place = Place::new(&[POLICIES]);
    let path = ["spec", POLICIES];
    let before = draft.incoming(&place);
    let after = draft.get(&place);
    match after {
        Some(Value::Object(by_name)) if before != after => {
            edits.set(&path, Some(in_order_of(object.at(&path), by_name)?))
        }
        // Our entries were taken out and added again. If that only moved them, they stay where they were.
        _ if before == after
            || before.is_some_and(Value::is_array) && sorted_items(before) == sorted_items(after) =>
        {
            Ok(())
        }
        _ => edits.set(&path, after.cloned()),
    }
}

/// The list, with the first item of each name as the map has it now.
fn in_order_of(list: Json<'_>, by_name: &Map<String, Value>) -> Result<Value, Stop> {
    let mut seen = BTreeSet::new();
    let mut items = Vec::new();
    for item in list.items() {
        let name = item.get(NAME).str_or_empty();
        items.extend(if seen.insert(name) { by_name.get(name).cloned() } else { Some(item.to_value()?) });
    }
    Ok(items.into())
}

fn sorted_items(list: Option<&Value>) -> Option<Vec<String>> {
    let mut items: Vec<_> = list?.as_array()?.iter().map(Value::to_string).collect();
    items.sort_unstable();
    Some(items)
}

pub fn containers<'v>(get: impl Fn(&Place) -> Option<&'v Value>) -> Vec<Container> {
    let policies = get(&Place::new(&[POLICIES]));
    let by_name = policies.and_then(Value::as_object).into_iter().flat_map(Map::values);
    let items = policies.and_then(Value::as_array).into_iter().flatten().chain(by_name);
    items
        .filter_map(|item| Some(Container { name: item.get(NAME)?.as_str()?.to_owned(), is_init: false }))
        .collect()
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
        low: ("minAllocatedResources", Absent::Is(0)),
        high: "maxAllocatedResources",
    }
}
