//! The rule object that keeps a namespace awake, for a user who may not annotate the Namespace.

use anyhow::Result;
use serde_json::{Value, json};
use wherewhen_shared::contract::Resource;
use wherewhen_shared::schedule::instant::format_utc;

use crate::input::catalog::Served;
use crate::input::documents::text_at;
use crate::input::live::{Forbidden, Live};
use crate::simulation::world::World;

pub const KIND: Resource = Resource::SCHEDULED_SCALING;
const NAME: &str = "wherewhen-suspend";
/// The policy server's clock may be behind this one.
const CLOCK_SKEW: i64 = 300;

fn served(world: &World) -> Option<(&Live, &Served)> {
    world.live.as_deref().zip(world.catalog.get(KIND.group(), KIND.kind))
}

/// The stored object. `None` if the user may not write it, or no policy takes it up.
pub fn set(namespace: &str, until: i64, world: &World) -> Option<Value> {
    let (live, kind) = served(world)?;
    let schedule = json!({ "type": "time", "startAt": format_utc(world.now - CLOCK_SKEW), "finishAt": format_utc(until) });
    let stored = live
        .apply(kind, namespace, NAME, json!({ "schedule": schedule, "strategy": { "awake": {} } }))
        .ok()?;
    if text_at(&stored, "/status/phase") == "Active" {
        return Some(stored);
    }
    live.delete(kind, namespace, NAME).ok()?;
    None
}

/// The object, if there was one that the user can see.
pub fn remove(namespace: &str, world: &World) -> Result<Option<Value>> {
    let Some((live, kind)) = served(world) else { return Ok(None) };
    let stored = match live.get(kind, Some(namespace), NAME) {
        Err(error) if error.is::<Forbidden>() => None,
        found => found?,
    };
    if stored.is_some() {
        live.delete(kind, namespace, NAME)?;
    }
    Ok(stored)
}
