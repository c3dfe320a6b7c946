//! Holding the floors that are in force on one object.

use std::collections::BTreeSet;

use wherewhen_shared::baseline::{Draft, Owners, Records};
use wherewhen_shared::json::Json;
use wherewhen_shared::rules::InForce;
use wherewhen_shared::rules::timed::TimeSettings;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use crate::bounds::Bounds;
use crate::containers::Container;
use crate::floors::{self, Floor, Floors};
use crate::kinds::{Containers, Scalable};
use crate::reason::{Held, Reason};
use crate::{refs, tortoise, undo};

type Rules<'r, 'a> = &'r [InForce<'a, Floors<'a>>];

pub fn decide<'a>(
    scalable: &Scalable,
    settings: &TimeSettings<'a, Floors<'a>>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let (object, old) = (context.request.object, context.request.old);
    let evaluation = settings.evaluate(context, |rule| refs::concern(rule, context))?;
    let rules = &evaluation.in_force;
    let replicas = scalable.replicas();
    let replica_floor = floors::highest(rules, |floors| floors.replicas.as_ref());
    let floors_resources = rules.iter().any(|rule| rule.effect.has_resources());

    let records = Records::of(keys::SCALING.baseline, context);
    let with_containers = floors_resources || records.ids().iter().any(|id| *id != replicas.title);
    let mut draft = records.into_draft(scalable.copy(object, with_containers)?);
    let recorded = recorded_bounds(scalable, &draft, replica_floor, old);
    let overridden: Vec<_> = recorded.iter().flat_map(Bounds::fields).cloned().collect();

    let (mut held, mut restored) = (Vec::new(), Vec::new());
    draft.settle(&overridden, |owners| {
        let mut wanted = Vec::from_iter(replica_floor.map(|floor| (replicas.clone(), floor)));
        if floors_resources {
            wanted.extend(resource_floors(scalable, owners, object, rules));
        }
        let mut changes = Vec::new();
        for bounds in recorded.iter().filter(|bounds| bounds.is_restored(owners)) {
            if wanted.iter().all(|(floored, _)| floored.title != bounds.title) {
                changes.extend(bounds.changes(owners, None));
                restored.push(bounds.title.clone());
            }
        }
        for (bounds, Floor { amount, rule }) in wanted {
            changes.extend(bounds.changes(owners, Some(amount)));
            held.push(Held { field: bounds.title, at_least: amount.as_str(), rule });
        }
        changes
    })?;
    if scalable.containers == Containers::InPodTemplate {
        undo::date_replicas(&mut draft, &replicas.low.field.place, old);
    }

    let mut decision = Decision::unchanged(context);
    if !held.is_empty() {
        decision.because(&Reason::Floored { floors: held }, context);
    }
    if !restored.is_empty() {
        decision.because(&Reason::Restored { fields: restored }, context);
    }
    scalable.put_back(draft, context, &mut decision.edits)?;
    evaluation.stamp_with(&keys::SCALING, &mut decision, context)?;
    Ok(decision)
}

/// Every pair that the request's records may be about.
fn recorded_bounds(
    scalable: &Scalable,
    draft: &Draft,
    replica_floor: Option<Floor<'_>>,
    old: Option<Json<'_>>,
) -> Vec<Bounds> {
    if !draft.has_record() {
        return Vec::new();
    }
    let replicas = scalable.replicas();
    let is_stale = scalable.containers == Containers::InPodTemplate
        && undo::has_stale_replicas(
            draft,
            &replicas.low.field.place,
            replica_floor.map(|floor| floor.amount),
            old,
        );
    let containers = scalable.containers(|place| draft.get(place));
    let resources = containers.iter().flat_map(|container| scalable.resources(container));
    (!is_stale).then_some(replicas).into_iter().chain(resources).collect()
}

fn resource_floors<'r>(
    scalable: &Scalable,
    owners: &Owners<'_>,
    object: Json<'_>,
    rules: Rules<'r, '_>,
) -> Vec<(Bounds, Floor<'r>)> {
    let mut containers = scalable.containers(|place| owners.get(place));
    if scalable.containers == Containers::InResourcePolicy {
        let by_rules = rules.iter().flat_map(|rule| rule.effect.named_containers());
        let names =
            tortoise::autoscaled_containers(object).map(str::to_owned).chain(by_rules.map(str::to_owned));
        containers.extend(names.map(|name| Container { name, is_init: false }));
    }
    let (mut seen, mut wanted) = (BTreeSet::new(), Vec::new());
    for container in &containers {
        if !seen.insert(container) {
            continue;
        }
        for (resource, bounds) in scalable.resources(container).into_iter().enumerate() {
            let floor = floors::highest(rules, |floors| floors.for_container(container, resource));
            wanted.extend(floor.map(|floor| (bounds, floor)));
        }
    }
    wanted
}
