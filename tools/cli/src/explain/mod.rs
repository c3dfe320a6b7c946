//! `wherewhen explain`.

mod place;
mod rules;
mod text;

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use wherewhen_shared::schedule::DAY;

use crate::args::{ExplainArgs, Format};
use crate::autoscalers;
use crate::course::Course;
use crate::difference::Difference;
use crate::holds::Holdings;
use crate::object::{ObjectId, timed_marks};
use crate::words::{Time, write_json};
use crate::world::World;
use place::Placement;
use rules::OtherRule;

/// How far the next change is looked for.
const DAYS_AHEAD: i64 = 31;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    at: Time,
    /// The one that was asked about, and then its autoscalers.
    objects: Vec<Holdings>,
    next_change: Option<NextChange>,
    placement: Vec<Placement>,
    other_rules: Vec<OtherRule>,
    /// What the policies say on a write, and which of them are not sent the object.
    remarks: Vec<String>,
    /// The command that holds the time rules off.
    suspend: Option<String>,
    /// The command that ends a suspension.
    resume: Option<String>,
    missing: Vec<String>,
}

#[derive(Serialize)]
struct NextChange {
    at: Time,
    object: ObjectId,
    fields: Vec<Difference>,
}

pub fn run(args: &ExplainArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let world = World::open(&args.source, false, notes)?;
    let asked = world.find(&args.object)?;
    let id = ObjectId::of(&asked);
    let (placement, placing) = place::of(&asked, &world)?;
    let related = autoscalers::with_those_of(asked, &world)?;
    let objects =
        related.into_iter().map(|object| Holdings::of(object, &world)).collect::<Result<Vec<_>>>()?;
    let upcoming =
        objects.iter().map(|holdings| next_change(holdings, &world)).collect::<Result<Vec<_>>>()?;
    let next_change = upcoming.into_iter().flatten().min_by_key(|change| change.at);
    let is_timed = |holdings: &Holdings| timed_marks(&holdings.settled).next().is_some();
    let explanation = Explanation {
        at: Time(world.now),
        suspend: objects
            .iter()
            .any(is_timed)
            .then(|| format!("wherewhen suspend {} --for 2h", id.as_arguments())),
        resume: objects
            .iter()
            .any(|holdings| holdings.suspended_until.is_some())
            .then(|| format!("wherewhen resume {}", id.as_arguments())),
        other_rules: rules::others(&objects, &placing, &world),
        remarks: rules::remarks(&objects),
        missing: world.gaps(),
        next_change,
        placement,
        objects,
    };
    match args.source.output {
        Format::Json => write_json(out, &explanation),
        Format::Text => text::write(out, &explanation, &world),
    }
}

fn next_change(holdings: &Holdings, world: &World) -> Result<Option<NextChange>> {
    let (mut course, _) = Course::start(world, holdings.settled.clone())?;
    while let Some(wake) = course.next_before(world.now + DAYS_AHEAD * DAY)? {
        if !wake.changes.is_empty() {
            return Ok(Some(NextChange {
                at: Time(course.at),
                object: holdings.object.clone(),
                fields: wake.changes,
            }));
        }
    }
    Ok(None)
}
