//! An explanation, for a person.

use std::io::Write;

use anyhow::Result;
use wherewhen_shared::admission::Standing;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::{clip, one_line, quote};

use super::explanation::Explanation;
use super::place::Placement;
use super::rules::OtherRule;
use crate::output::style::{BAD, HEADING, QUIET, WARNING};
use crate::output::words::{Time, differences, shown};
use crate::simulation::caveats::Caveat;
use crate::simulation::overrides::{Ending, ObjectReport, Override};
use crate::simulation::world::World;

const MOST_OTHER_RULES: usize = 12;

pub fn write(out: &mut dyn Write, explanation: &Explanation, world: &World) -> Result<()> {
    let when = |time: Time| time.seen_from(world.now, &world.zone);
    for (position, report) in explanation.objects.iter().enumerate() {
        let relation = if position == 0 { "" } else { ", its autoscaler" };
        writeln!(out, "{HEADING}{}{HEADING:#}{relation}", report.object)?;
        write_report(out, report, &when)?;
        for monitored in &report.monitored {
            writeln!(out, "  {}", monitored.in_words(world.now, &world.zone))?;
        }
        if position == 0 {
            explanation.placement.iter().try_for_each(|placement| write_placement(out, placement))?;
            for freeze in &explanation.freezes {
                writeln!(
                    out,
                    "  {HEADING}changes are {}{HEADING:#}",
                    freeze.in_words(world.now, &world.zone)
                )?;
                freeze.write_details(out, "    ", world.now, &world.zone)?;
            }
            for freeze in &explanation.monitored_freezes {
                let words = freeze.in_words(world.now, &world.zone);
                writeln!(out, "  policy {} is in monitor mode, or changes would be {words}", freeze.policy)?;
            }
        }
    }
    if let Some(next) = &explanation.next_change {
        writeln!(
            out,
            "\n{HEADING}Next{HEADING:#}\n  {}: {} {}",
            when(next.at),
            next.object.kind,
            differences(&next.fields)
        )?;
    }
    if !explanation.other_rules.is_empty() {
        writeln!(out, "\n{HEADING}Other rules{HEADING:#}")?;
        for rule in explanation.other_rules.iter().take(MOST_OTHER_RULES) {
            writeln!(out, "  {}", other_rule(rule, &when))?;
        }
        if let Some(rest @ 1..) = explanation.other_rules.len().checked_sub(MOST_OTHER_RULES) {
            writeln!(out, "  {QUIET}and {rest} more, which -o json lists{QUIET:#}")?;
        }
    }
    match (&explanation.resume, &explanation.suspend) {
        (Some(command), _) => writeln!(out, "\n{HEADING}To end the suspension{HEADING:#}\n  {command}")?,
        (_, Some(command)) => {
            writeln!(out, "\n{HEADING}To hold the rules off for two hours{HEADING:#}\n  {command}")?
        }
        (None, None) => {}
    }
    for (heading, lines) in
        [("Remarks", &explanation.remarks), ("Missing from this answer", &explanation.missing)]
    {
        if !lines.is_empty() {
            writeln!(out, "\n{WARNING}{heading}{WARNING:#}")?;
            lines.iter().try_for_each(|line| writeln!(out, "  {}", one_line(line, 2000)))?;
        }
    }
    Ok(())
}

fn write_report(out: &mut dyn Write, report: &ObjectReport, when: &dyn Fn(Time) -> String) -> Result<()> {
    for key in &report.damaged {
        writeln!(
            out,
            "  {BAD}its record is damaged{BAD:#}: {key} cannot be read, so the next write takes the present values as the owner's; apply the owner's manifest again"
        )?;
    }
    if let Some(since) = report.overdue_since {
        writeln!(
            out,
            "  {BAD}overdue{BAD:#} since {}; see its Events, and whether the waker runs",
            when(since)
        )?;
    }
    if !report.pending.is_empty() {
        writeln!(
            out,
            "  {WARNING}behind its rules{WARNING:#}: the next write sets {}",
            differences(&report.pending)
        )?;
    }
    if let Some(until) = report.suspended_until {
        writeln!(out, "  the time rules are held off by {} until {}", keys::SUSPEND_UNTIL, when(until))?;
    }
    if let Some(at) = report.manually_scaled_at {
        writeln!(out, "  manually scaled on {}; it stays awake until the window ends", when(at))?;
    }
    if report.is_asleep {
        writeln!(out, "  {HEADING}asleep{HEADING:#}")?;
    }
    if let Some(why) = &report.no_pods {
        writeln!(out, "  {BAD}it has no pods{BAD:#}: {}", one_line(why, 2000))?;
    }
    for Caveat { object, message, .. } in &report.caveats {
        let whose = if *object == report.object { String::new() } else { format!(" of {object}") };
        writeln!(out, "  {WARNING}warning{whose}{WARNING:#}: {message}")?;
    }
    if report.holds.is_empty() && report.damaged.is_empty() {
        writeln!(out, "  {QUIET}no time rule holds a field here{QUIET:#}")?;
    }
    report.holds.iter().try_for_each(|hold| write_hold(out, hold, when))
}

fn write_hold(out: &mut dyn Write, hold: &Override, when: &dyn Fn(Time) -> String) -> Result<()> {
    let (value, owners) = (shown(&hold.value), shown(&hold.owners_value));
    writeln!(out, "  {HEADING}{} is {value}{HEADING:#}; its owner's value is {owners}", clip(&hold.field))?;
    for rule in &hold.rules {
        let place = rule.written_in.as_ref().map(|place| format!(", in {place}")).unwrap_or_default();
        writeln!(out, "    by rule {}{place}", quote(&rule.name))?;
    }
    match (hold.ending, hold.until, hold.due) {
        (Ending::Known, Some(until), _) => {
            writeln!(out, "    until {}; then {}", when(until), shown(&hold.then))?
        }
        (Ending::Overdue, ..) => writeln!(out, "    it should be {} by now", shown(&hold.then))?,
        (Ending::Unknown, _, Some(due)) => writeln!(out, "    at least until {}", when(due))?,
        _ => writeln!(out, "    with no end in sight")?,
    }
    if let Some(at) = hold.released_at.filter(|at| Some(*at) != hold.until) {
        writeln!(out, "    its owner's again from {}", when(at))?;
    }
    Ok(())
}

fn write_placement(out: &mut dyn Write, placement: &Placement) -> Result<()> {
    let policy = placement.policy.as_ref().map(|policy| format!(", by policy {policy}")).unwrap_or_default();
    match (&placement.value, &placement.would_get) {
        (Some(value), _) => {
            writeln!(out, "  {HEADING}{}: {}{HEADING:#}{policy}", placement.of, one_line(value, 500))?
        }
        (None, Some(value)) => writeln!(
            out,
            "  {HEADING}it has no {}{HEADING:#}; a new one would get {}{policy}",
            placement.of,
            one_line(value, 500)
        )?,
        (None, None) => writeln!(out, "  {HEADING}{}{HEADING:#}{policy}", placement.of)?,
    }
    placement.reasons.iter().try_for_each(|reason| writeln!(out, "    {}", one_line(&reason.text, 2000)))?;
    if let Some(refusal) = &placement.refusal {
        writeln!(out, "    {BAD}a new one would be refused now{BAD:#}: {refusal}")?;
    }
    Ok(writeln!(out, "    {QUIET}to change it: {}{QUIET:#}", placement.to_change)?)
}

fn other_rule(OtherRule { considered, policy, .. }: &OtherRule, when: &dyn Fn(Time) -> String) -> String {
    let rule = format!("rule {}", quote(&considered.rule));
    let words = match considered.standing {
        Standing::Applied { .. } => format!("{rule} is in force, and overrides nothing"),
        Standing::Closed { opens: Some(opens) } => format!("{rule} is closed until {}", when(Time(opens))),
        Standing::OptedOut { .. } => format!("{rule} is held off"),
        _ => considered.to_string(),
    };
    format!("{words} {QUIET}({policy}){QUIET:#}")
}
