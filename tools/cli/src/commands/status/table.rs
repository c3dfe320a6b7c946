//! The status, for a person.

use std::io::Write;

use anyhow::Result;
use wherewhen_shared::text::message::{clip, names, one_line, some_of};

use super::report::{Row, Status};
use crate::output::style::HEADING;
use crate::output::words::{Time, differences, shown};
use crate::simulation::overrides::Ending;
use crate::simulation::world::World;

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
    let monitored: Vec<_> = report.monitored.iter().map(|one| one.in_words(world.now, &world.zone)).collect();
    for remark in remarks.chain(&shared).chain(&monitored) {
        detail.extend([if detail.is_empty() { "" } else { "; " }, &one_line(remark, 500)]);
    }
    let id = &report.object;
    [
        clip(&id.namespace).into_owned(),
        format!("{}/{}", clip(&id.kind), clip(&id.name)),
        state.name().to_owned(),
        names(rules),
        until,
        detail,
    ]
}

pub fn write(out: &mut dyn Write, status: &Status, world: &World) -> Result<()> {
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
