//! Floors on containers' requests, in a pod template or in a Tortoise.

mod floors;
mod layouts;
mod pod_level;
mod pod_requests;
mod template;
mod tortoise;
mod undo;

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use wherewhen_shared::baseline::{Change, Draft, Managed, Records};
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::{Context, Stop};

use crate::bounds::Bounds;
use crate::containers::RESOURCES;
use crate::kinds::{Containers, Layout};
use crate::reason::Report;
use crate::scene::Scene;
use crate::settings::Floors;
use floors::Planner;
pub use pod_requests::PodRequests;

/// What a request has to do with an object's containers. Copying them costs more than all the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    None,
    /// A failed read leaves it open whether the recorded floors still hold.
    Keep,
    GiveBack,
    /// Give back, and then apply the floors that are in force.
    Floor,
}

pub struct Resources {
    containers: Containers,
    work: Work,
    /// Whether this is a rollback, whose template may have a floor in it and no record of that.
    may_bring_floors_back: bool,
}

impl Resources {
    pub fn plan(
        layout: &Layout<'_>,
        evaluation: &Evaluation<'_, Floors<'_>>,
        records: &Records,
        context: &Context<'_>,
    ) -> Self {
        let containers = layout.containers;
        let request = &context.request;
        let may_bring_floors_back = containers == Containers::InPodTemplate
            && evaluation.effects().any(Floors::has_resources)
            && request.is_rollback();
        let has_floors = evaluation.in_force.iter().any(|rule| rule.effect.has_resources());
        let has_entries = records.ids().iter().any(|id| layout.fields().all(|field| id != field.id));
        let is_undecided =
            evaluation.undecided.as_ref().is_some_and(|undecided| !undecided.were_in_force.is_empty());
        let without_floors = if has_entries { Work::GiveBack } else { Work::None };
        let work = if containers == Containers::None {
            Work::None
        } else if has_entries && is_undecided {
            Work::Keep
        } else if !has_floors && !may_bring_floors_back {
            without_floors
        } else if let Some(why) = crowding(containers, evaluation, request.object) {
            if has_floors {
                context.warn(format!("no resource floor applies: {why}"));
            }
            without_floors
        } else {
            Work::Floor
        };
        Self { containers, work, may_bring_floors_back }
    }

    /// Adds the containers' resources to a working copy.
    pub fn copy(&self, object: Json<'_>, fields: &mut Map<String, Value>) -> Result<(), Stop> {
        match (self.work, self.containers) {
            (Work::None, _) | (_, Containers::None) => Ok(()),
            (_, Containers::InPodTemplate) => template::copy(object, fields),
            (_, Containers::InResourcePolicy) => tortoise::copy(object, fields),
        }
    }

    pub fn apply<'r>(
        &self,
        scene: &Scene<'r, '_>,
        draft: &mut Draft,
        report: &mut Report<'r>,
    ) -> Result<(), Stop> {
        if self.work == Work::None {
            return Ok(());
        }
        if let (Some(old), true, Work::Floor) =
            (scene.context.request.old, self.may_bring_floors_back, self.work)
        {
            let mut stored = Map::new();
            template::copy(old, &mut stored)?;
            undo::drop_returned_floors(draft, &stored.into(), scene.evaluation);
        }
        let recorded = self.recorded(draft);
        let mut fields: Vec<Managed> = recorded.iter().flat_map(Bounds::fields).cloned().collect();
        if self.containers == Containers::InPodTemplate {
            fields.extend(RESOURCES.map(pod_level::bounds).iter().flat_map(Bounds::fields).cloned());
        }
        if self.work == Work::Keep {
            return keep(&fields, draft);
        }
        let applies_floors = self.work == Work::Floor;
        draft.settle(&fields, |owners| Planner { scene, owners }.changes(&recorded, applies_floors, report))
    }

    /// The pairs that the record may be about.
    fn recorded(&self, draft: &Draft) -> Vec<Bounds> {
        if draft.records().is_empty() {
            return Vec::new();
        }
        let containers = self.containers.list(|place| draft.get(place));
        containers.iter().flat_map(|container| self.containers.bounds_of(container)).collect()
    }

    /// Writes the record, and the containers' resources.
    pub fn finish(&self, draft: Draft, context: &Context<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        let containers = if self.work == Work::None { Containers::None } else { self.containers };
        if containers == Containers::InResourcePolicy {
            tortoise::put_back(&draft, context.request.object, edits)?;
        }
        let fields = draft.finish(edits)?;
        if containers == Containers::InPodTemplate && template::put_back(&fields, context, edits)? {
            context.warn(undo::fruitless(&fields, context).unwrap_or_else(|| {
                format!(
                    "a scheduled resource floor changes the pod template, which rolls this {}",
                    context.request.kind
                )
            }));
        }
        Ok(())
    }
}

/// Writes again each value that the policy had written.
fn keep(fields: &[Managed], draft: &mut Draft) -> Result<(), Stop> {
    let sent: Vec<_> = fields.iter().map(|field| draft.get(&field.place).cloned()).collect();
    draft.settle(fields, |owners| {
        let held = fields.iter().zip(sent).filter(|(field, _)| owners.is_restored(&field.place));
        held.map(|(field, value)| Change::Override(field.clone(), value)).collect()
    })
}

/// Why its containers get no floors, if they are too many.
fn crowding(
    containers: Containers,
    evaluation: &Evaluation<'_, Floors<'_>>,
    object: Json<'_>,
) -> Option<String> {
    match containers {
        Containers::None => None,
        Containers::InPodTemplate => template::crowding(object),
        Containers::InResourcePolicy => {
            let named = evaluation.in_force.iter().flat_map(|rule| rule.effect.named_containers());
            tortoise::crowding(object, named.collect::<BTreeSet<_>>().len())
        }
    }
}
