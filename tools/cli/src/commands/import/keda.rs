//! KEDA's cron triggers. One is active while its next end is not after its next start, and is then a floor.

use std::io::Write;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use wherewhen_shared::schedule::instant::format_date;
use wherewhen_shared::schedule::{DAY, Zone};
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::quote;

use super::findings::Findings;
use super::kinds::{SCALED_JOB, SCALED_OBJECT, ScaledKind, Support};
use super::print;
use super::rules::{Effect, RuleList};
use super::selection::Selection;
use super::source::Source;
use super::time::{Cron, Times, Week};
use crate::args::import::KedaArgs;
use crate::input::documents::text_at;
use crate::input::packed::unpack_all;
use crate::objects::object::ObjectId;

const MOST_TRIGGERS: usize = 5_000;
/// KEDA's own, where `maxReplicaCount` is absent.
const DEFAULT_MAXIMUM: u64 = 100;
/// Dates and weekdays repeat after 28 years.
const COMPARED_SECONDS: i64 = 28 * 366 * DAY;
const COMPARED_FIRINGS: usize = 2_000;

fn triggers(object: &Value) -> &[Value] {
    object.pointer("/spec/triggers").and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Each with its position among all triggers.
fn cron_triggers(object: &Value) -> impl Iterator<Item = (usize, &Value)> {
    triggers(object).iter().enumerate().filter(|(_, trigger)| text_at(trigger, "/type") == "cron")
}

pub(super) fn import(args: &KedaArgs, findings: &mut Findings, notes: &mut dyn Write) -> Result<String> {
    let source = Source::open(&args.objects, findings, notes)?;
    let mut objects = source.list(SCALED_OBJECT.group(), SCALED_OBJECT.kind)?;
    objects.extend(source.list_allowed(SCALED_JOB.group(), SCALED_JOB.kind, findings)?);
    let count: usize = unpack_all(objects.clone()).map(|object| cron_triggers(&object).count()).sum();
    ensure!(count > 0, source.has_no("ScaledObject with a cron trigger"));
    ensure!(
        count <= MOST_TRIGGERS,
        "{}; import fewer namespaces at a time",
        limits::exceeded(count, "cron triggers", MOST_TRIGGERS)
    );

    let mut rules = RuleList::default();
    for object in unpack_all(objects) {
        let id = ObjectId::of(&object);
        for (position, trigger) in cron_triggers(&object) {
            let subject = format!("{id}, triggers[{position}]");
            let added = floor(&object, trigger, &subject, source.now, findings)
                .and_then(|floor| floor.map(|effect| rules.add(&id.name, &id.namespace, effect)).transpose());
            match added {
                Ok(_) if cron_triggers(&object).count() == triggers(&object).len() => findings.note(format_args!(
                    "{id} has only cron triggers, and KEDA needs at least one trigger; add another before you remove them"
                )),
                Ok(_) => {}
                Err(error) => findings.left_out(subject, format_args!("{error:#}")),
            }
            rules.check_room()?;
        }
    }
    print::settings(rules.into_settings()?, args.output)
}

/// `None` for a trigger that is never active.
fn floor(
    object: &Value,
    trigger: &Value,
    subject: &str,
    now: i64,
    findings: &mut Findings,
) -> Result<Option<Effect>> {
    let id = ObjectId::of(object);
    ensure!(id.kind == SCALED_OBJECT.kind, "a ScaledJob starts Jobs, and has no replicas to hold up");
    ensure!(
        text_at(object, "/spec/advanced/scalingModifiers/formula").is_empty(),
        "scalingModifiers puts the trigger into a formula, so it is no floor"
    );
    ensure!(
        matches!(text_at(trigger, "/metricType"), "" | "AverageValue"),
        "with this metricType, desiredReplicas is not a number of replicas"
    );
    let field = |key: &str| {
        let value = trigger.get("metadata").and_then(|metadata| metadata.get(key));
        let text = value.with_context(|| format!("it has no metadata.{key}"))?.as_str();
        text.map(str::trim).with_context(|| format!("metadata.{key} is not text; put it in quotes"))
    };
    let desired = field("desiredReplicas")?;
    let desired = desired.parse().ok().filter(|count: &u64| *count > 0).with_context(|| {
        format!("desiredReplicas is {}, and KEDA needs a whole number of at least 1", quote(desired))
    })?;
    let zone = field("timezone")?;
    let zone = Zone::named(zone).map_err(|problem| anyhow!("timezone {} {problem}", quote(zone)))?.name();
    let start = Cron::parse(field("start")?).context("start")?;
    let end = Cron::parse(field("end")?).context("end")?;
    ensure!(start.text() != end.text(), "start and end are the same, which KEDA refuses");

    // KEDA stops at the maximum, which a floor would raise.
    let maximum = match object.pointer("/spec/maxReplicaCount") {
        None | Some(Value::Null) => DEFAULT_MAXIMUM,
        Some(count) => count.as_u64().context("maxReplicaCount is not a whole number")?,
    };
    if desired > maximum {
        findings.note(format_args!(
            "{subject}: it asks for {desired} replicas and gets maxReplicaCount, so the floor is {maximum}"
        ));
    }
    if let Some(warning) = [&start, &end].iter().find_map(|cron| cron.clock_change_warning(zone, now)) {
        findings.not_exact(subject, warning);
    }
    Ok(schedule(&start, &end, zone, subject, now, findings).map(|schedule| Effect {
        schedule,
        strategy: json!({ "static": { "minimumMinReplicas": desired.min(maximum) } }),
        selection: Selection::one(ScaledKind::of(SCALED_OBJECT, Support::BuiltIn), &id.name),
    }))
}

fn schedule(
    start: &Cron,
    end: &Cron,
    zone: &'static str,
    subject: &str,
    now: i64,
    findings: &mut Findings,
) -> Option<Value> {
    if let Some((starts, ends)) = start.week().zip(end.week()) {
        let active = Week::before(&ends, &starts);
        let is_as_written = active == Week::since(&starts, &ends);
        let active = Times::in_zone(zone, active);
        if active.is_never() {
            return None;
        }
        if let Some(schedule) = active.schedule() {
            if !is_as_written {
                findings.note(format_args!(
                    "{subject}: its starts and ends do not alternate, so KEDA is active at other times than it may seem. The rule has KEDA's times"
                ));
            }
            return Some(schedule);
        }
    }
    if let Some(firing) = first_out_of_turn(start, end, now) {
        findings.not_exact(
            subject,
            format_args!(
                "its starts and ends do not alternate, as on {}. KEDA is active whenever an end comes next, and the rule from each start to the next end",
                format_date(firing.div_euclid(DAY))
            ),
        );
    }
    Some(
        json!({ "type": "cron", "cronExpression": start.text(), "endCronExpression": end.text(), "timeZone": zone }),
    )
}

/// The first firing that comes with, or straight after, another of its own sort.
fn first_out_of_turn(start: &Cron, end: &Cron, now: i64) -> Option<i64> {
    let starts_first = start.firings_after(now).next() < end.firings_after(now).next();
    let (first, second) = if starts_first { (start, end) } else { (end, start) };
    let in_turns = first.firings_after(now).zip(second.firings_after(now)).flat_map(<[i64; 2]>::from);
    let firings: Vec<_> =
        in_turns.take(COMPARED_FIRINGS).take_while(|firing| *firing < now + COMPARED_SECONDS).collect();
    firings.iter().zip(firings.iter().skip(1)).find(|(one, next)| next <= one).map(|(_, next)| *next)
}
