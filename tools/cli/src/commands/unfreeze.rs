//! `wherewhen unfreeze`. The policy judges who may, and for how long, so its refusal is the error.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use change_freeze::{UNFREEZE_REASON, UNFREEZE_UNTIL};
use serde_json::json;
use wherewhen_shared::schedule::instant::format_utc;

use crate::args::UnfreezeArgs;
use crate::input::documents::to_yaml;
use crate::objects::object::{self, ObjectId};
use crate::output::words::{Data, Time};
use crate::simulation::world::World;

const NAMESPACE_CACHE: Duration = Duration::from_secs(5);

pub fn run(args: &UnfreezeArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let source = &args.which.source;
    let world = World::open(source, false, notes)?;
    let object = match (args.which.object.as_slice(), &source.namespace) {
        ([], Some(namespace)) => world.find(&["namespace".to_owned(), namespace.clone()])?,
        (words, _) => world.find(words)?,
    };
    let id = ObjectId::of(&object);
    let is_sent = world
        .gates
        .iter()
        .chain(&world.monitored_gates)
        .any(|policy| policy.takes(&id.group, &world.plural_of(&object)));
    // Whoever is on call may not be allowed to read the policies.
    ensure!(
        is_sent || !world.knows_all_policies(),
        "no change-freeze policy is sent {id}, so there is nothing to unfreeze; see wherewhen frozen"
    );

    let until = Time(args.end.resolve(world.now, &world.zone)?);
    let end = format_utc(until.0);
    let annotations = [(UNFREEZE_UNTIL, Some(end.as_str())), (UNFREEZE_REASON, Some(args.reason.as_str()))];
    let stored = match &world.live {
        Some(live) => {
            let kind =
                world.catalog.get(&id.group, &id.kind).context("the cluster does not have its kind")?;
            let stored = live.annotate(kind, &object, &annotations)?;
            if id.kind == "Namespace" {
                // The policy server caches a Namespace, and would still refuse a deploy that follows at once.
                std::thread::sleep(NAMESPACE_CACHE);
            }
            stored
        }
        None => {
            annotations.iter().fold(object, |object, (key, value)| object::annotated(&object, key, *value))
        }
    };
    if let Some(data) = Data::asked_for(source.output) {
        data.write(out, &json!({ "object": id, "unfrozenUntil": until, "reason": args.reason }))
    } else if world.live.is_some() {
        Ok(writeln!(
            out,
            "{id} is unfrozen for every writer until {}",
            until.seen_from(world.now, &world.zone)
        )?)
    } else {
        writeln!(notes, "note: no file is changed; this is the object as it would be sent")?;
        Ok(write!(out, "---\n{}", to_yaml(&stored)?)?)
    }
}
