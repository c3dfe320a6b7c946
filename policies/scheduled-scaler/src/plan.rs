//! From the owner's values and the rules in force to the changes.

use std::collections::BTreeSet;

use wherewhen_shared::Context;
use wherewhen_shared::baseline::{Change, Owners};
use wherewhen_shared::rules::InForce;
use wherewhen_shared::text::message::{install, quote};

use crate::bounds::Bounds;
use crate::caps::Caps;
use crate::containers::{Container, RESOURCES, Work};
use crate::floors::{self, Floor, Floors};
use crate::kinds::{Containers, Scalable, Sleep};
use crate::reason::{Held, Lowered};
use crate::{pod_level, tortoise, tracing};

pub struct Planner<'p, 'r, 'a> {
    pub scalable: &'p Scalable<'p>,
    /// With the floor applied to them.
    pub caps: &'p Caps<'r>,
    pub rules: &'r [InForce<'a, Floors<'a>>],
    pub owners: &'p Owners<'p>,
    pub context: &'p Context<'a>,
}

#[derive(Default)]
pub struct Plan<'r> {
    pub changes: Vec<Change>,
    pub held: Vec<Held<'r>>,
    pub lowered: Vec<Lowered<'r>>,
    pub asleep_by: Option<&'r str>,
    pub restored: Vec<String>,
}

impl<'r> Planner<'_, 'r, '_> {
    /// `recorded` are the pairs that may have been given back.
    pub fn plan(&self, recorded: &[Bounds], work: Work) -> Plan<'r> {
        let mut plan = Plan::default();
        let planned_replicas = self.plan_replicas(&mut plan);
        self.plan_switch(&mut plan);
        let mut wanted = Vec::new();
        let mut totals = Vec::new();
        if work != Work::None {
            let containers = if work == Work::Floor { self.containers() } else { Vec::new() };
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

        let floored: BTreeSet<_> =
            wanted.iter().map(|(bounds, _)| &bounds.title).chain(&planned_replicas).collect();
        for bounds in recorded
            .iter()
            .filter(|bounds| bounds.is_restored(self.owners) && !floored.contains(&bounds.title))
        {
            plan.changes.extend(bounds.changes(self.owners, None));
            plan.restored.push(bounds.title.clone());
        }
        for (bounds, Floor { amount, rule }) in wanted {
            let changes = bounds.changes(self.owners, Some(amount));
            tracing::holders(&changes, self.context, |_, _| rule);
            plan.changes.extend(changes);
            plan.held.push(Held { field: bounds.title, at_least: amount.as_str(), rule });
        }
        for resource in totals {
            let changes =
                pod_level::changes(resource, &plan.changes, self.owners, self.context.request.object);
            plan.changes.extend(changes);
        }
        plan
    }

    /// Gives the title of the replicas, if a rule holds them.
    fn plan_replicas(&self, plan: &mut Plan<'r>) -> Option<String> {
        let floor = floors::highest(self.rules, |floors| floors.replicas.as_ref());
        let Caps { least, most, .. } = self.caps;
        let (amount, rule) = floor
            .map(|floor| (floor.amount, floor.rule))
            .or(least.as_ref().map(|cap| (&cap.amount, cap.rule)))?;
        let bounds = self.scalable.replicas()?;
        if let Some(instance) = bounds.holder(self.owners, amount) {
            self.warn_of_holder(rule, &bounds.title, instance);
            return None;
        }
        let caps = [least, most].map(|cap| cap.as_ref().map(|cap| &cap.amount));
        let changes = bounds.changes_within(self.owners, floor.map(|floor| floor.amount), caps);
        tracing::holders(&changes, self.context, |id, value| {
            let is_floors = floor.is_some_and(|floor| value.is_none_or(|value| value == *floor.amount));
            let is_high = bounds.high.as_ref().is_some_and(|high| high.field.place.id() == id);
            let cap = if is_high { most } else { least };
            cap.as_ref().filter(|_| !is_floors).map_or(rule, |cap| cap.rule)
        });
        plan.changes.extend(changes);
        plan.held.extend(floor.map(|Floor { amount, rule }| Held {
            field: bounds.title.clone(),
            at_least: amount.as_str(),
            rule,
        }));
        if self.scalable.sleep == Sleep::AtZero && self.caps.sleep.is_some() {
            plan.asleep_by = self.caps.sleep;
        } else {
            let capped = [(Some(&bounds.low), least), (bounds.high.as_ref(), most)];
            plan.lowered.extend(capped.into_iter().filter_map(|(bound, cap)| {
                let cap = cap.as_ref()?;
                Some(Lowered {
                    field: bound?.field.place.id(),
                    at_most: cap.amount.as_str().to_owned(),
                    rule: cap.rule,
                })
            }));
        }
        Some(bounds.title)
    }

    fn plan_switch(&self, plan: &mut Plan<'r>) {
        let Some((field, asleep)) = self.scalable.switch() else { return };
        match self.caps.sleep.map(|rule| (rule, self.owners.holder(&field, Some(&asleep)))) {
            Some((rule, Some(instance))) => self.warn_of_holder(rule, &field.place.id(), instance),
            Some((rule, None)) => {
                self.context.trace(|trace| trace.hold(field.place.id(), rule));
                plan.changes.push(Change::Override(field, Some(asleep)));
                plan.asleep_by = Some(rule);
            }
            None if self.owners.is_restored(&field.place) => plan.restored.push(field.place.id()),
            None => {}
        }
    }

    fn warn_of_holder(&self, rule: &str, title: &str, instance: &str) {
        self.context.warn(format!(
            "rule {} leaves {title} alone: {} holds it",
            quote(rule),
            install(instance)
        ));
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
        self.warn_of_holder(rule, &title, instance);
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
