//! `wherewhen status`.

mod frozen;
mod idle;
mod other_tools;
mod report;
mod state;
mod table;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use serde_json::Value;
use wherewhen_shared::schedule::DAY;

use crate::args::StatusArgs;
use crate::input::packed::{Packed, unpack_all};
use crate::objects::object::timed_installs;
use crate::output::style::progress;
use crate::output::words::{Data, Time};
use crate::simulation::caveats::Pairs;
use crate::simulation::chain::Outcome;
use crate::simulation::monitoring;
use crate::simulation::overrides::ObjectReport;
use crate::simulation::world::World;
use frozen::FrozenNamespace;
use idle::Matches;
use other_tools::OtherTools;
use report::{Row, Status};
use state::State;

/// How far ahead a policy in monitor mode is followed, so that a look by day shows what it would do at night.
const MONITORED_AHEAD: i64 = DAY;

/// Gives whether the exit status is 0.
pub fn run(args: &StatusArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    let survey = &args.survey;
    let world = World::open(&survey.source, survey.all_namespaces, notes)?;
    let missing_namespace = world.missing_namespace()?;
    let (objects, matches) = rows(world.survey(survey.selector.as_ref())?, &world)?;
    // A rule may well match an object with other labels.
    let idle_rules = if survey.selector.is_some() { Vec::new() } else { matches.idle_rules(&world)? };
    let frozen = if missing_namespace.is_some() { Vec::new() } else { FrozenNamespace::all_in(&world)? };
    let missing = world.gaps().into_iter().chain(missing_namespace.clone()).collect();
    let status = Status { at: Time(world.now), objects, frozen, idle_rules, missing };
    match (Data::asked_for(survey.source.output), &missing_namespace) {
        (Some(data), _) => data.write(out, &status)?,
        (None, Some(missing)) => writeln!(out, "{missing}")?,
        (None, None) => {
            table::write(out, &status, &world)?;
            world.write_gaps(notes)?;
        }
    }
    let faults: Vec<_> = missing_namespace.into_iter().chain(status.faults(&world)).collect();
    if args.check && !faults.is_empty() {
        writeln!(notes, "error: {}", faults.join("; "))?;
    }
    Ok(!args.check || faults.is_empty())
}

fn rows(objects: Vec<Packed>, world: &World) -> Result<(Vec<Row>, Matches)> {
    let mut all = BTreeMap::new();
    let mut matches = Matches::default();
    let mut pairs = Pairs::default();
    let mut other_tools = OtherTools::in_world(world)?;
    for object in progress(objects.len()).wrap_iter(unpack_all(objects)) {
        let mut report = ObjectReport::of(object, world)?;
        report.monitored = monitoring::up_to(world.now + MONITORED_AHEAD, &report.settled, world)?;
        matches.add(&report);
        pairs.add(world.now, &report.settled, &report.outcome);
        let tools = other_tools.that_scale(&report.settled)?;
        if State::of(&report, &tools).is_some()
            || timed_installs(&report.settled).any(|install| !install.rules.is_empty())
        {
            let report = ObjectReport { outcome: Outcome::default(), settled: Value::Null, ..report };
            all.insert(report.object.clone(), (report, tools));
        }
    }
    for caveat in pairs.caveats() {
        if let Some((report, _)) = all.get_mut(&caveat.object) {
            report.caveats.push(caveat);
        }
    }
    let row = |(report, other_tools): (_, Vec<_>)| {
        Some(Row { state: State::of(&report, &other_tools)?, other_tools, report })
    };
    Ok((all.into_values().filter_map(row).collect(), matches))
}
