//! `wherewhen explain`.

mod explanation;
mod place;
mod rules;
mod text;

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use serde_json::Value;
use wherewhen_shared::schedule::DAY;

use crate::args::ExplainArgs;
use crate::objects::object::{ObjectId, timed_installs};
use crate::output::words::{Data, Time};
use crate::simulation::caveats::Pairs;
use crate::simulation::course::Course;
use crate::simulation::freezes::{self, Freeze};
use crate::simulation::monitoring;
use crate::simulation::overrides::ObjectReport;
use crate::simulation::related;
use crate::simulation::world::World;
use explanation::{Explanation, NextChange};

/// How far the next change is looked for.
const DAYS_AHEAD: i64 = 31;

pub fn run(args: &ExplainArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let world = World::open(&args.source, false, notes)?;
    let asked = world.find(&args.object)?;
    let id = ObjectId::of(&asked);
    let (placement, placing) = place::of(&asked, &world)?;
    let unsent = rules::unsent(&asked, &world)?;
    let workload = world.workload_of(&asked)?;
    let last = world.now + DAYS_AHEAD * DAY;
    let freezes = first_of_each_policy(freezes::up_to(last, id.home(), Some(&asked), &world)?);
    let monitored_freezes = first_of_each_policy(freezes::monitored(last, id.home(), Some(&asked), &world)?);
    let related = related::with_autoscalers(asked, &world)?;
    let mut objects =
        related.into_iter().map(|object| ObjectReport::of(object, &world)).collect::<Result<Vec<_>>>()?;
    add_caveats(&mut objects, workload, &world)?;
    for report in &mut objects {
        report.monitored = monitoring::up_to(last, &report.settled, &world)?;
    }
    let upcoming = objects.iter().map(|report| next_change(report, &world)).collect::<Result<Vec<_>>>()?;
    let next_change = upcoming.into_iter().flatten().min_by_key(|change| change.at);
    let is_timed = |report: &ObjectReport| timed_installs(&report.settled).next().is_some();
    let explanation = Explanation {
        at: Time(world.now),
        suspend: objects
            .iter()
            .any(is_timed)
            .then(|| format!("wherewhen suspend {} --for 2h", id.as_arguments())),
        resume: objects
            .iter()
            .any(|report| report.suspended_until.is_some())
            .then(|| format!("wherewhen resume {}", id.as_arguments())),
        other_rules: rules::others(&objects, &placing, &unsent, &world),
        remarks: rules::remarks(&objects),
        missing: world.gaps(),
        next_change,
        placement,
        freezes,
        monitored_freezes,
        objects,
    };
    match Data::asked_for(args.source.output) {
        Some(data) => data.write(out, &explanation),
        None => text::write(out, &explanation, &world),
    }
}

fn first_of_each_policy(mut freezes: Vec<Freeze>) -> Vec<Freeze> {
    let mut told = BTreeSet::new();
    freezes.retain(|freeze| told.insert(freeze.policy.clone()));
    freezes
}

/// `workload` is given where an autoscaler was asked about. What concerns that is told with the first object.
fn add_caveats(objects: &mut [ObjectReport], workload: Option<Value>, world: &World) -> Result<()> {
    let workload = workload.map(|workload| ObjectReport::of(workload, world)).transpose()?;
    let mut pairs = Pairs::default();
    for report in objects.iter().chain(&workload) {
        pairs.add(world.now, &report.settled, &report.outcome);
    }
    for caveat in pairs.caveats() {
        let position = objects.iter().position(|report| report.object == caveat.object).unwrap_or(0);
        if let Some(report) = objects.get_mut(position) {
            report.caveats.push(caveat);
        }
    }
    Ok(())
}

fn next_change(report: &ObjectReport, world: &World) -> Result<Option<NextChange>> {
    let (mut course, _) = Course::start(world, report.settled.clone())?;
    while let Some(wake) = course.next_before(world.now + DAYS_AHEAD * DAY)? {
        if !wake.changes.is_empty() {
            return Ok(Some(NextChange {
                at: Time(course.at),
                object: report.object.clone(),
                fields: wake.changes,
            }));
        }
    }
    Ok(None)
}
