//! `wherewhen timeline`.

mod chart;
mod plan;

use std::io::Write;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use wherewhen_shared::admission::{Timetable, Timing};
use wherewhen_shared::json::Document as JsonDocument;
use wherewhen_shared::schedule::instant::{self, format_date, format_utc};
use wherewhen_shared::schedule::{Zone, day_starts};

use crate::args::{TimelineArgs, TimelineFormat};
use crate::input::documents;
use crate::input::kinds::Kinds;
use crate::input::policies::{self, AdmissionPolicy};
use plan::{ClockChange, Timeline, clock_changes};

pub fn run(args: &TimelineArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let policies = policies::recognise(&documents::load_with_notes(&args.policies.policies, notes)?, notes)?;
    AdmissionPolicy::require_valid(&policies)?;
    let mut objects = Vec::new();
    for (source, packed) in documents::load_packed(&args.state.cluster, notes)?.objects {
        let mut object = packed.unpack();
        Kinds::default().place(&mut object, &args.state.namespace);
        objects.push((source, JsonDocument::parse(object.to_string())?));
    }
    let (policies, rules) = timings(&policies, &objects, notes)?;
    ensure!(!policies.is_empty(), "none of the policies is a time policy, or has a schedule");

    let mut zones: Vec<_> = rules.iter().flatten().map(|rule| rule.schedule.zone().name()).collect();
    zones.sort_unstable();
    zones.dedup();
    let shared_zone = if let [only] = zones.as_slice() { Some(*only) } else { None };
    let zone =
        Rc::new(Zone::named(args.zone.or(shared_zone).unwrap_or("UTC")).map_err(|problem| anyhow!(problem))?);
    let from = args
        .from
        .as_ref()
        .map(|text| instant::parse_in(text, &zone).map_err(|problem| anyhow!("--from {text} {problem}")));
    let days: Vec<_> = day_starts(&zone, from.transpose()?.unwrap_or_else(crate::clock::now))
        .take(usize::from(args.days) + 1)
        .collect();
    let span = *days.first().ok_or(anyhow!("--from is out of range: give a year from 1900 to 9999"))?
        ..days.last().copied().unwrap_or_default();

    let plans: Vec<_> = policies
        .iter()
        .zip(rules)
        .map(|(policy, rules)| Timeline::new(&policy.name, rules, span.clone()))
        .collect();
    zones.retain(|name| *name != zone.name());
    let changes: Vec<_> =
        [zone.name()].into_iter().chain(zones).flat_map(|name| clock_changes(name, span.clone())).collect();
    match args.output {
        TimelineFormat::Chart => {
            plans.iter().try_for_each(|plan| chart::draw(out, plan, &zone, &days, &changes))
        }
        TimelineFormat::Json => {
            let (from, to) = (format_utc(span.start), format_utc(span.end));
            let changes: Vec<_> = changes.iter().map(|ClockChange { zone, at, shift, .. }| json!({ "zone": zone, "at": format_utc(*at), "shiftSeconds": shift })).collect();
            let plans: Vec<_> = plans.iter().map(to_json).collect();
            Ok(writeln!(
                out,
                "{:#}",
                json!({ "from": from, "to": to, "zone": zone.name(), "policies": plans, "clockChanges": changes })
            )?)
        }
    }
}

/// The policies that have schedules, or whose rule objects must, and those schedules.
fn timings<'p>(
    policies: &'p [AdmissionPolicy],
    objects: &[(String, JsonDocument<'static>)],
    notes: &mut dyn Write,
) -> Result<(Vec<&'p AdmissionPolicy>, Vec<Vec<Timing>>)> {
    let roots: Vec<_> = objects.iter().map(|(_, document)| document.root()).collect();
    let mut found = Vec::new();
    for policy in policies {
        let Timetable { entries, invalid } = (policy.known.timetable)(policy.settings(), &roots);
        for (object, faults) in invalid {
            let kind = object.get("kind").str_or_empty();
            for (file, _) in objects.iter().filter(|(_, document)| document.root().raw() == object.raw()) {
                writeln!(
                    notes,
                    "note: {file}: the policy cannot use this {kind}, which is not valid: {faults}"
                )?;
            }
        }
        if policy.is_timed() || !entries.is_empty() {
            found.push((policy, entries));
        }
    }
    Ok(found.into_iter().unzip())
}

fn to_json(plan: &Timeline) -> Value {
    let rule = |row: &plan::Row| {
        let windows: Vec<_> = row
            .windows
            .iter()
            .map(|window| json!({ "start": window.start.map(format_utc), "end": window.end.map(format_utc) }))
            .collect();
        json!({
            "name": row.rule.name,
            "schedule": row.rule.schedule.to_string(),
            "suspended": row.rule.is_suspended,
            "windows": windows,
            "firings": row.firings.iter().copied().map(format_utc).collect::<Vec<_>>(),
            "skipped": row.skipped.iter().map(|firing| format_date(row.local_day(*firing))).collect::<Vec<_>>(),
        })
    };
    let overlaps = plan.stretches.iter().filter(|stretch| stretch.rows.len() > 1).map(|stretch| {
        let rules: Vec<_> = stretch.rows.iter().filter_map(|row| plan.rows.get(*row)).map(|row| &row.rule.name).collect();
        json!({ "start": format_utc(stretch.time.start), "end": format_utc(stretch.time.end), "rules": rules })
    });
    json!({ "name": plan.policy, "rules": plan.rows.iter().map(rule).collect::<Vec<_>>(), "overlaps": overlaps.collect::<Vec<_>>() })
}
