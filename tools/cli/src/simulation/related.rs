//! The objects through which a rule may act on the one that was asked about.

use anyhow::Result;
use serde_json::Value;

use crate::input::packed::unpack_all;
use crate::objects::autoscalers::{as_target, is_kind, target_of};
use crate::objects::object::{self, ObjectId};
use crate::simulation::world::World;

/// The object itself comes first.
pub fn with_autoscalers(object: Value, world: &World) -> Result<Vec<Value>> {
    let (id, mut related) = (ObjectId::of(&object), Vec::new());
    let is_scalable = ["/spec/template", "/spec/replicas"].iter().any(|at| object.pointer(at).is_some());
    // An HPA may itself be the work of another autoscaler.
    if let Some(workload) = target_of(&object).or(is_scalable.then(|| as_target(&object))) {
        for kind in world
            .catalog
            .all()
            .iter()
            .filter(|kind| is_kind(kind.group(), &kind.kind) && !id.namespace.is_empty())
        {
            let listed = unpack_all(world.list_allowed(kind, Some(&id.namespace))?.unwrap_or_default());
            related.extend(listed.filter(|other| {
                target_of(other) == Some(workload) && ObjectId::of(other) != id && !object::is_passive(other)
            }));
        }
    }
    related.insert(0, object);
    Ok(related)
}
