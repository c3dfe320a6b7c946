//! `wherewhen timeline`.

mod chart;
mod plan;

use std::io::Write;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use scheduled_scaler::ScheduledScaler;
use serde_json::{Value, json};
use time_window_annotator::TimeWindowAnnotator;
use wherewhen_shared::admission::driver;
use wherewhen_shared::json::{Document as JsonDocument, Json};
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::rules::timed::{Effect, TimeRule, TimeSettings};
use wherewhen_shared::schedule::instant::{self, format_date, format_utc};
use wherewhen_shared::schedule::{Zone, day_starts};
use wherewhen_shared::{Listed, Policy};

use crate::args::{TimelineArgs, TimelineFormat};
use crate::documents;
use crate::kinds::Kinds;
use crate::policies::{self, AdmissionPolicy};
use plan::{ClockChange, Plan, Rule, clock_changes};

pub fn run(args: &TimelineArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let mut policies =
        policies::recognise(&documents::load_with_notes(&args.policies.policies, notes)?, notes)?;
    policies.retain(|policy| policy.known.linked.reads_clock());
    ensure!(!policies.is_empty(), "none of the policies is a time-window-annotator or a scheduled-scaler");
    AdmissionPolicy::require_valid(&policies)?;
    let mut objects = Vec::new();
    for mut document in documents::load_with_notes(&args.state.cluster, notes)? {
        Kinds::default().place(&mut document.object, &args.state.namespace);
        objects.push((document.source, JsonDocument::parse(document.object.to_string())?));
    }
    let mut rules = Vec::new();
    for policy in &policies {
        let settings = policy.settings();
        rules.push(match policy.known.linked.name {
            ScheduledScaler::NAME => {
                rules_of(&driver::checked_settings::<ScheduledScaler>(settings)?, &objects, notes)?
            }
            _ => rules_of(&driver::checked_settings::<TimeWindowAnnotator>(settings)?, &objects, notes)?,
        });
    }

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
        .map(|(policy, rules)| Plan::new(&policy.name, rules, span.clone()))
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

fn rules_of<'a, E: Effect<'a>>(
    settings: &TimeSettings<'a, E>,
    objects: &'a [(String, JsonDocument<'static>)],
    notes: &mut dyn Write,
) -> Result<Vec<Rule>> {
    let plain = |name: String, rule: TimeRule<'a, E>| Rule {
        name,
        is_suspended: rule.is_suspended,
        schedule: rule.schedule,
    };
    let own = settings
        .rules
        .unread()
        .filter_map(|rule| settings.rules.read(rule, |input| settings.read_rule(input)).ok());
    let mut rules: Vec<_> = own.map(|rule| plain(rule.name.to_owned(), rule)).collect();
    let Some(source) = settings.rules_from else { return Ok(rules) };
    let is_read = |object: Json<'a>| {
        let listed = Listed::new(object);
        (group_of(object.get("apiVersion").str_or_empty()), object.get("kind").str_or_empty())
            == (group_of(source.kind.api_version), source.kind.kind)
            && source.namespace.is_none_or(|only| only == listed.namespace)
            && source.name.is_none_or(|only| only == listed.name)
    };
    for (file, object) in
        objects.iter().map(|(file, document)| (file, document.root())).filter(|(_, object)| is_read(*object))
    {
        // One that is not in a cluster yet has no creation time, and so misses no firing.
        match settings.read_rule_object(object, i64::MIN) {
            Ok(rule) => rules.push(plain(format!("{}/{}", Listed::new(object).namespace, rule.name), rule)),
            Err(faults) => writeln!(
                notes,
                "note: {file}: the policy skips this {}, which is not valid: {faults}",
                source.kind.kind
            )?,
        }
    }
    Ok(rules)
}

fn to_json(plan: &Plan) -> Value {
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
