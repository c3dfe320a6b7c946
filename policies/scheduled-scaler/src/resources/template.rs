//! Resources in a pod template.

use serde_json::{Map, Value};
use wherewhen_shared::baseline::Place;
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::text::limits;
use wherewhen_shared::{Context, Stop};

use crate::bounds::Absent;
use crate::containers::{Amounts, Container, RESOURCES};
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::text::message::names;

pub const POD_SPEC: &[&str] = &["spec", "template", "spec"];
pub const CONTAINERS: &str = "containers";
pub const INIT_CONTAINERS: &str = "initContainers";
/// The resources of the pod as a whole.
pub const POD_LEVEL: &str = "resources";

const POSITION: &str = "position";

/// Why its containers get no floors, if they are too many.
pub fn crowding(object: Json<'_>) -> Option<String> {
    let count =
        [CONTAINERS, INIT_CONTAINERS].map(|list| object.at(POD_SPEC).get(list).items().count()).iter().sum();
    (count > limits::CONTAINERS).then(|| limits::exceeded(count, "containers", limits::CONTAINERS))
}

/// Of each container, the position and the resources, by name.
pub fn copy(object: Json<'_>, fields: &mut Map<String, Value>) -> Result<(), Stop> {
    for list in [CONTAINERS, INIT_CONTAINERS] {
        let mut briefs = Map::new();
        for (position, container) in object.at(POD_SPEC).get(list).items().enumerate() {
            let mut brief = Map::from_iter([(POSITION.to_owned(), position.into())]);
            // With this beside it, no record can pass a container off as one that the policy made.
            brief.insert("name".to_owned(), Value::Null);
            let resources = container.get("resources");
            if !resources.is_null() {
                brief.insert("resources".to_owned(), resources.to_value()?);
            }
            briefs.entry(container.get("name").str_or_empty()).or_insert(brief.into());
        }
        fields.insert(list.to_owned(), briefs.into());
    }
    fields.insert(POD_LEVEL.to_owned(), object.at(POD_SPEC).get(POD_LEVEL).to_value()?);
    Ok(())
}

/// Whether it changed anything.
pub fn put_back(fields: &Value, context: &Context<'_>, edits: &mut Edits<'_>) -> Result<bool, Stop> {
    let spec = context.request.object.at(POD_SPEC);
    let mut has_changed = false;
    let mut unlimited = Vec::new();
    for list in [CONTAINERS, INIT_CONTAINERS] {
        for (position, container) in spec.get(list).items().enumerate() {
            let brief = fields.get(list).and_then(|briefs| briefs.get(container.get("name").str_or_empty()));
            let Some(brief) = brief.filter(|brief| position_of(brief) == Some(position as u64)) else {
                continue;
            };
            let before = container.get("resources").to_value()?;
            let after = brief.get("resources");
            if before != *after.unwrap_or(&Value::Null) {
                let position = position.to_string();
                edits.set(&[POD_SPEC, &[list, &position, "resources"]].concat(), after.cloned())?;
                has_changed = true;
                let raised = RESOURCES
                    .into_iter()
                    .filter(|resource| is_raised_with_no_limit(&before, after, resource));
                unlimited.extend(
                    raised.map(|resource| format!("{resource} of {}", container.get("name").str_or_empty())),
                );
            }
        }
    }
    if let Some(after) = fields.get(POD_LEVEL).filter(|after| !after.is_null())
        && spec.get(POD_LEVEL).to_value()? != *after
    {
        edits.set(&[POD_SPEC, &[POD_LEVEL]].concat(), Some(after.clone()))?;
        has_changed = true;
    }
    if !unlimited.is_empty() {
        context.warn(format!(
            "raised a request that has no limit ({}); if a LimitRange gives it a lower one by default, new pods are refused, so set the limit",
            names(unlimited)
        ));
    }
    Ok(has_changed)
}

fn is_raised_with_no_limit(before: &Value, after: Option<&Value>, resource: &str) -> bool {
    let amount = |resources: Option<&Value>, side| Quantity::from_value(resources?.get(side)?.get(resource)?);
    amount(after, "limits").is_none() && amount(after, "requests") > amount(Some(before), "requests")
}

fn position_of(brief: &Value) -> Option<u64> {
    brief.get(POSITION)?.as_u64()
}

/// In the template's order.
pub fn containers<'v>(get: impl Fn(&Place) -> Option<&'v Value>) -> Vec<Container> {
    let in_list = |list| {
        let briefs = get(&Place::new(&[list])).and_then(Value::as_object).into_iter().flatten();
        let mut briefs: Vec<_> = briefs.map(|(name, brief)| (position_of(brief), name)).collect();
        briefs.sort_unstable();
        briefs
            .into_iter()
            .map(move |(_, name)| Container { name: name.clone(), is_init: list == INIT_CONTAINERS })
    };
    [CONTAINERS, INIT_CONTAINERS].into_iter().flat_map(in_list).collect()
}

pub fn amounts(container: &Container) -> Amounts {
    let list = if container.is_init { INIT_CONTAINERS } else { CONTAINERS };
    Amounts {
        base: Place::new(&[list]).item("name", &container.name).keys(&["resources"]),
        low: ("requests", Absent::LikeTheLimit),
        high: "limits",
    }
}
