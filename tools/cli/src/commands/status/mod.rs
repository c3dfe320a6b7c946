//! `wherewhen status`.

mod frozen;
mod idle;
mod other_tools;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::text::message::{clip, names, one_line, some_of};

use crate::args::{Format, SurveyArgs};
use crate::input::packed::unpack_all;
use crate::objects::object::timed_installs;
use crate::output::style::HEADING;
use crate::output::style::progress;
use crate::output::words::{Time, differences, shown, write_json};
use crate::simulation::caveats::Pairs;
use crate::simulation::chain::Outcome;
use crate::simulation::overrides::{Ending, ObjectReport};
use crate::simulation::world::World;
use frozen::FrozenNamespace;
use idle::{IdleRule, Matches};
use other_tools::OtherTools;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    at: Time,
    objects: Vec<Row>,
    frozen: Vec<FrozenNamespace>,
    idle_rules: Vec<IdleRule>,
    missing: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    state: &'static str,
    #[serde(rename = "alsoScaledBy", skip_serializing_if = "Vec::is_empty")]
    other_tools: Vec<String>,
    #[serde(flatten)]
    report: ObjectReport,
}

/// The gravest. `None` for an object with nothing to tell.
fn state_of(report: &ObjectReport, other_tools: &[String]) -> Option<&'static str> {
    let states = [
        (!report.damaged.is_empty(), "damaged"),
        (report.overdue_since.is_some(), "overdue"),
        (!other_tools.is_empty(), "two tools"),
        (report.caveats.iter().any(|caveat| caveat.is_ineffective), "ineffective"),
        (!report.pending.is_empty(), "behind"),
        (report.no_pods.is_some(), "no pods"),
        (report.is_asleep, "asleep"),
        (report.manually_scaled_at.is_some(), "woken"),
        (!report.holds.is_empty(), "held"),
        (report.suspended_until.is_some(), "suspended"),
    ];
    states.into_iter().find_map(|(holds, state)| holds.then_some(state))
}

pub fn run(args: &SurveyArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let world = World::open(&args.source, args.all_namespaces, notes)?;
    let objects = world.survey()?;
    let mut all = BTreeMap::new();
    let mut matches = Matches::default();
    let mut pairs = Pairs::default();
    let mut other_tools = OtherTools::in_world(&world)?;
    for object in progress(objects.len()).wrap_iter(unpack_all(objects)) {
        let report = ObjectReport::of(object, &world)?;
        matches.add(&report);
        pairs.add(world.now, &report.settled, &report.outcome);
        let tools = other_tools.that_scale(&report.settled)?;
        if state_of(&report, &tools).is_some()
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
        Some(Row { state: state_of(&report, &other_tools)?, other_tools, report })
    };
    let rows = all.into_values().filter_map(row).collect();
    let idle_rules = matches.idle_rules(&world)?;
    let frozen = FrozenNamespace::all_in(&world)?;
    let status = Status { at: Time(world.now), objects: rows, frozen, idle_rules, missing: world.gaps() };
    if args.source.output == Format::Json {
        return write_json(out, &status);
    }
    write_table(out, &status, &world)?;
    world.write_gaps(notes)
}

fn cells(Row { state, other_tools, report }: &Row, world: &World) -> [String; 6] {
    let local = |time: Time| time.local(&world.zone);
    let mut rules: Vec<_> = report.holds.iter().flat_map(|hold| &hold.rules).map(|rule| &rule.name).collect();
    rules.sort_unstable();
    rules.dedup();
    let ends = report.holds.iter().filter_map(|hold| match hold.ending {
        Ending::Known => Some((hold.until?, "")),
        Ending::Unknown => Some((hold.due?, " or later")),
        Ending::NotInSight | Ending::Overdue => None,
    });
    let until = match (report.overdue_since, ends.min()) {
        (Some(since), _) => format!("was due {}", local(since)),
        (_, Some((until, or_later))) => local(until) + or_later,
        _ => report.suspended_until.map(local).unwrap_or_default(),
    };
    let mut detail = if !report.damaged.is_empty() {
        format!("{} cannot be read; apply the owner's manifest again", names(&report.damaged))
    } else if !report.pending.is_empty() {
        format!("still to set: {}", differences(&report.pending))
    } else {
        some_of(&report.holds, ", ", |hold| {
            format!("{} {} (owner: {})", clip(&hold.field), shown(&hold.value), shown(&hold.owners_value))
        })
    };
    let shared =
        (!other_tools.is_empty()).then(|| format!("also scaled by {}; keep only one", names(other_tools)));
    let remarks = report.no_pods.iter().chain(report.caveats.iter().map(|caveat| &caveat.message));
    for remark in remarks.chain(&shared) {
        detail.extend([if detail.is_empty() { "" } else { "; " }, &one_line(remark, 500)]);
    }
    let id = &report.object;
    [
        clip(&id.namespace).into_owned(),
        format!("{}/{}", clip(&id.kind), clip(&id.name)),
        (*state).to_owned(),
        names(rules),
        until,
        detail,
    ]
}

fn write_table(out: &mut dyn Write, status: &Status, world: &World) -> Result<()> {
    if status.objects.is_empty() && status.frozen.is_empty() && status.idle_rules.is_empty() {
        let within = world
            .namespace
            .as_ref()
            .map(|name| format!(" in namespace {name}; -A looks in all"))
            .unwrap_or_default();
        return Ok(writeln!(out, "nothing is held, asleep or overdue{within}")?);
    }
    let until = format!("UNTIL ({})", world.zone.name());
    let mut rows = vec![["NAMESPACE", "NAME", "STATE", "RULES", &until, "DETAIL"].map(str::to_owned)];
    rows.extend(status.frozen.iter().map(|namespace| namespace.cells(world)));
    rows.extend(status.objects.iter().map(|row| cells(row, world)));
    rows.extend(status.idle_rules.iter().map(|rule| {
        [rule.namespace.as_str(), &rule.written_in, rule.state, &rule.name, "", &rule.message]
            .map(|cell| one_line(cell, 500).into_owned())
    }));
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    for (position, row) in rows.iter().enumerate() {
        let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        let style = if position == 0 { HEADING } else { anstyle::Style::new() };
        writeln!(out, "{style}{}{style:#}", line.trim_end())?;
    }
    Ok(())
}
