//! `wherewhen timeline`.

mod chart;
mod plan;

use std::collections::BTreeSet;
use std::io::Write;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use wherewhen_shared::admission::{Timetable, Timing};
use wherewhen_shared::json::Document as JsonDocument;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::schedule::instant::{self, format_date, format_utc};
use wherewhen_shared::schedule::{Zone, day_starts};

use crate::args::{TimelineArgs, TimelineFormat};
use crate::input::kinds::Kinds;
use crate::input::live::Live;
use crate::input::packed::Packed;
use crate::input::policies::{self, AdmissionPolicy};
use crate::input::sources::Sources;
use crate::objects::object::ObjectId;
use crate::output::words::Data;
use plan::{ClockChange, Timeline, clock_changes};

pub fn run(args: &TimelineArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let Sources { policies, files, live, .. } = Sources::open(&args.policies, &args.state.cluster, notes)?;
    let policies = policies::simplified(policies)?;
    AdmissionPolicy::require_valid(&policies)?;
    let namespace = args.state.namespace.as_deref();
    let stored = match &live {
        Some(live) => read_by(&policies, live, namespace, notes)?,
        None => files.objects,
    };
    let mut objects = Vec::new();
    for (source, packed) in stored {
        let mut object = packed.unpack();
        if live.is_none() {
            Kinds::default().place(&mut object, namespace.unwrap_or("default"));
        }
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
    let data = match args.output {
        TimelineFormat::Chart => {
            return plans.iter().try_for_each(|plan| chart::draw(out, plan, &zone, &days, &changes));
        }
        TimelineFormat::Json => Data::Json,
        TimelineFormat::Yaml => Data::Yaml,
    };
    let change = |ClockChange { zone, at, shift, .. }: &ClockChange| json!({ "zone": zone, "at": format_utc(*at), "shiftSeconds": shift });
    let timeline = json!({
        "from": format_utc(span.start),
        "to": format_utc(span.end),
        "zone": zone.name(),
        "policies": plans.iter().map(to_json).collect::<Vec<_>>(),
        "clockChanges": changes.iter().map(change).collect::<Vec<_>>(),
    });
    data.write(out, &timeline)
}

/// The cluster's rule objects and targets, each with its name. `namespace` narrows the time policies' rule objects.
fn read_by(
    policies: &[AdmissionPolicy],
    live: &Live,
    namespace: Option<&str>,
    notes: &mut dyn Write,
) -> Result<Vec<(String, Packed)>> {
    let mut lists = BTreeSet::new();
    for policy in policies {
        let within = namespace.filter(|_| policy.is_timed());
        lists.extend(policy.reads().into_iter().flatten().map(|read| (read.api_version, read.kind, within)));
    }
    let mut objects = Vec::new();
    for (api_version, kind, within) in lists.iter().filter(|(_, kind, _)| kind != Kind::NAMESPACE.kind) {
        match live
            .catalog
            .at_version(Kind { api_version, kind })
            .and_then(|served| live.list(&served, *within))
        {
            Ok(listed) => objects.extend(
                listed.into_iter().map(|object| (ObjectId::of(&object.unpack()).to_string(), object)),
            ),
            Err(error) => writeln!(notes, "note: the schedules in each {kind} are left out: {error:#}")?,
        }
    }
    Ok(objects)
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
