//! From the owner's values and the rules in force to the changes.

use std::collections::BTreeSet;

use wherewhen_shared::Context;
use wherewhen_shared::baseline::{Change, Owners};
use wherewhen_shared::rules::InForce;
use wherewhen_shared::text::message::{install, quote};

use crate::bounds::Bounds;
use crate::containers::{Container, RESOURCES};
use crate::floors::{self, Floor, Floors};
use crate::kinds::{Containers, Scalable};
use crate::reason::Held;
use crate::{pod_level, tortoise};

pub struct Planner<'p, 'r, 'a> {
    pub scalable: &'p Scalable,
    pub rules: &'r [InForce<'a, Floors<'a>>],
    pub owners: &'p Owners<'p>,
    pub context: &'p Context<'a>,
}

#[derive(Default)]
pub struct Plan<'r> {
    pub changes: Vec<Change>,
    pub held: Vec<Held<'r>>,
    pub restored: Vec<String>,
}

impl<'r> Planner<'_, 'r, '_> {
    /// `recorded` are the pairs that may have been given back.
    pub fn plan(&self, recorded: &[Bounds], with_containers: bool) -> Plan<'r> {
        let replica_floor = floors::highest(self.rules, |floors| floors.replicas.as_ref());
        let mut wanted = self.unless_held(
            replica_floor.map(|floor| (self.scalable.replicas(), floor)).into_iter().collect(),
            None,
        );
        let mut totals = Vec::new();
        if with_containers {
            let containers = self.containers();
            for (position, resource) in RESOURCES.into_iter().enumerate() {
                let floors = self.resource_floors(&containers, position);
                if self.scalable.containers == Containers::InPodTemplate
                    && pod_level::is_set(resource, self.owners)
                {
                    wanted.extend(self.unless_held(floors, Some(&pod_level::bounds(resource))));
                    totals.push(resource);
                } else {
                    wanted.extend(floors.into_iter().flat_map(|floor| self.unless_held(vec![floor], None)));
                }
            }
        }

        let mut plan = Plan::default();
        let floored: BTreeSet<_> = wanted.iter().map(|(bounds, _)| &bounds.title).collect();
        for bounds in recorded
            .iter()
            .filter(|bounds| bounds.is_restored(self.owners) && !floored.contains(&bounds.title))
        {
            plan.changes.extend(bounds.changes(self.owners, None));
            plan.restored.push(bounds.title.clone());
        }
        for (bounds, Floor { amount, rule }) in wanted {
            plan.changes.extend(bounds.changes(self.owners, Some(amount)));
            plan.held.push(Held { field: bounds.title, at_least: amount.as_str(), rule });
        }
        for resource in totals {
            let changes =
                pod_level::changes(resource, &plan.changes, self.owners, self.context.request.object);
            plan.changes.extend(changes);
        }
        plan
    }

    /// All of these floors, or none if another install holds one of their fields or their total.
    fn unless_held(
        &self,
        floors: Vec<(Bounds, Floor<'r>)>,
        total: Option<&Bounds>,
    ) -> Vec<(Bounds, Floor<'r>)> {
        let holder = |(bounds, floor): &(Bounds, Floor<'r>)| {
            let holder_of =
                |bounds: &Bounds| Some((bounds.title.clone(), bounds.holder(self.owners, floor.amount)?));
            Some((floor.rule, holder_of(bounds).or_else(|| holder_of(total?))?))
        };
        let Some((rule, (title, instance))) = floors.iter().find_map(holder) else { return floors };
        self.context.warn(format!(
            "rule {} leaves {title} alone: {} holds it",
            quote(rule),
            install(instance)
        ));
        Vec::new()
    }

    /// In the object's order, each once.
    fn containers(&self) -> Vec<Container> {
        let mut named = self.scalable.containers(|place| self.owners.get(place));
        if self.scalable.containers == Containers::InResourcePolicy {
            let by_rules = self.rules.iter().flat_map(|rule| rule.effect.named_containers());
            let names = tortoise::autoscaled_containers(self.context.request.object).chain(by_rules);
            named.extend(names.map(|name| Container { name: name.to_owned(), is_init: false }));
        }
        let (mut seen, mut containers) = (BTreeSet::new(), Vec::new());
        for container in named {
            if seen.insert(container.clone()) {
                containers.push(container);
            }
        }
        containers
    }

    fn resource_floors(&self, containers: &[Container], resource: usize) -> Vec<(Bounds, Floor<'r>)> {
        let floor_of = |container| {
            let floor = floors::highest(self.rules, |floors| floors.for_container(container, resource))?;
            Some((self.scalable.resources(container).into_iter().nth(resource)?, floor))
        };
        containers.iter().filter_map(floor_of).collect()
    }
}
