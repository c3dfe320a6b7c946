//! From the owner's requests and the floors in force to the changes.

use std::collections::BTreeSet;

use wherewhen_shared::admission::Standing;
use wherewhen_shared::baseline::{Change, Owners, warn_of_other_instance};
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::text::message::quote;

use super::{pod_level, tortoise};
use crate::bounds::Bounds;
use crate::containers::{Container, RESOURCES};
use crate::kinds::Containers;
use crate::reason::{Floored, Report};
use crate::scene::Scene;

pub struct Planner<'p, 'r, 'a> {
    pub scene: &'p Scene<'r, 'a>,
    pub owners: &'p Owners<'p>,
}

/// The highest floor on one resource of one container.
struct Floor<'r> {
    bounds: Bounds,
    amount: &'r Quantity,
    rule: &'r str,
}

impl<'r> Planner<'_, 'r, '_> {
    /// `recorded` are the pairs that may have been given back.
    pub fn changes(&self, recorded: &[Bounds], applies_floors: bool, report: &mut Report<'r>) -> Vec<Change> {
        let Scene { layout, context, .. } = self.scene;
        let containers = if applies_floors { self.containers() } else { Vec::new() };
        let mut wanted = Vec::new();
        let mut totals = Vec::new();
        for (position, resource) in RESOURCES.into_iter().enumerate() {
            let floors = self.floors_on(&containers, position);
            if layout.containers == Containers::InPodTemplate && pod_level::is_set(resource, self.owners) {
                wanted.extend(self.unless_held(floors, Some(&pod_level::bounds(resource))));
                totals.push(resource);
            } else {
                wanted.extend(floors.into_iter().flat_map(|floor| self.unless_held(vec![floor], None)));
            }
        }

        let mut changes = Vec::new();
        let floored: BTreeSet<_> = wanted.iter().map(|floor| &floor.bounds.title).collect();
        for bounds in recorded {
            if bounds.is_restored(self.owners) && !floored.contains(&bounds.title) {
                changes.extend(bounds.changes(self.owners, None));
                report.restored.push(bounds.title.clone());
            }
        }
        for Floor { bounds, amount, rule } in wanted {
            changes.extend(bounds.changes(self.owners, Some(amount)));
            context.trace(|trace| bounds.fields().for_each(|field| trace.hold(field.place.id(), rule)));
            report.floors.push(Floored { field: bounds.title, at_least: amount.as_str().to_owned(), rule });
        }
        for resource in totals {
            changes.extend(pod_level::changes(resource, &changes, self.owners, context.request.object));
        }
        self.trace_losers(report);
        changes
    }

    /// All of these floors, or none if another install holds one of their fields or their total.
    fn unless_held(&self, floors: Vec<Floor<'r>>, total: Option<&Bounds>) -> Vec<Floor<'r>> {
        for floor in &floors {
            for bounds in [Some(&floor.bounds), total].into_iter().flatten() {
                if let Some(instance) = bounds.holder(self.owners, floor.amount) {
                    warn_of_other_instance(floor.rule, &bounds.title, instance, self.scene.context);
                    return Vec::new();
                }
            }
        }
        floors
    }

    /// In the object's order, each once.
    fn containers(&self) -> Vec<Container> {
        let Scene { layout, evaluation, context, .. } = self.scene;
        let mut named = layout.containers.list(|place| self.owners.get(place));
        if layout.containers == Containers::InResourcePolicy {
            let by_rules = evaluation.in_force.iter().flat_map(|rule| rule.effect.named_containers());
            let names = tortoise::autoscaled_containers(context.request.object).chain(by_rules);
            named.extend(names.map(|name| Container { name: name.to_owned(), is_init: false }));
        }
        let mut seen = BTreeSet::new();
        named.retain(|container| seen.insert(container.clone()));
        named
    }

    /// Of equal floors, the first rule's.
    fn floors_on(&self, containers: &[Container], resource: usize) -> Vec<Floor<'r>> {
        let Scene { layout, evaluation, .. } = *self.scene;
        let highest = |container: &Container| {
            let rules = evaluation.in_force.iter().rev();
            let floors =
                rules.filter_map(|rule| Some((rule.effect.for_container(container, resource)?, rule.name)));
            let (amount, rule) = floors.max_by_key(|(amount, _)| *amount)?;
            Some(Floor {
                bounds: layout.containers.bounds_of(container).into_iter().nth(resource)?,
                amount,
                rule,
            })
        };
        containers.iter().filter_map(highest).collect()
    }

    /// A rule with resource floors has lost if it holds nothing, and another rule holds a floor.
    fn trace_losers(&self, report: &Report<'r>) {
        let Scene { evaluation, context, .. } = self.scene;
        let (true, Some(winner)) = (context.is_traced(), report.floors.last()) else { return };
        for rule in evaluation.in_force.iter().filter(|rule| rule.effect.has_resources()) {
            if report.floors.iter().all(|held| held.rule != rule.name) {
                context.consider(rule.id(), || Standing::Outranked {
                    by: format!("rule {}", quote(winner.rule)),
                });
            }
        }
    }
}
