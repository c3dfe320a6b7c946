//! `wherewhen frozen`, for pipelines. Where it cannot tell, it fails: a wrong "no" would start a deploy.

use std::io::Write;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::args::FrozenArgs;
use crate::objects::object::ObjectId;
use crate::output::words::{Data, Time};
use crate::simulation::freezes::{self, Freeze};
use crate::simulation::world::World;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    at: Time,
    is_frozen: bool,
    freezes: Vec<Freeze>,
}

/// Gives whether a deploy may go ahead.
pub fn run(args: &FrozenArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    let world = World::open(&args.which.source, false, notes)?;
    ensure!(
        world.knows_all_policies(),
        "cannot tell whether deploys are frozen: {}",
        world.gaps().join("; ")
    );
    let object = (!args.which.object.is_empty()).then(|| world.find(&args.which.object)).transpose()?;
    let id = object.as_ref().map(ObjectId::of);
    let namespace = id.as_ref().map(ObjectId::home).or(world.namespace.as_deref()).unwrap_or_default();
    let last = world.now + args.within.unwrap_or(0);
    let freezes = freezes::up_to(last, namespace, object.as_ref(), &world)?;
    ensure!(world.is_complete(), "cannot tell whether deploys are frozen: {}", world.gaps().join("; "));
    if !namespace.is_empty() && world.stored_namespace(namespace)?.is_none() {
        writeln!(notes, "note: there is no Namespace {namespace}, so it is taken to have no labels")?;
    }
    world.write_gaps(notes)?;

    let is_frozen = freezes.iter().filter_map(Freeze::refuses_from).any(|start| start.0 <= last);
    if let Some(data) = Data::asked_for(args.which.source.output) {
        data.write(out, &Answer { at: Time(world.now), is_frozen, freezes })?;
        return Ok(!is_frozen);
    }
    let subject = id.as_ref().map_or(format!("Namespace {namespace}"), ObjectId::to_string);
    if freezes.is_empty() {
        writeln!(out, "{subject} is not frozen")?;
    }
    for freeze in &freezes {
        let lifted = if freeze.unfrozen.is_some() { "unfrozen for now, and is otherwise " } else { "" };
        writeln!(out, "{subject} is {lifted}{}", freeze.in_words(world.now, &world.zone))?;
        freeze.write_details(out, "  ", world.now, &world.zone)?;
    }
    Ok(!is_frozen)
}
