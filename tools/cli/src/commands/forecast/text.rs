//! A forecast, for a person.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use wherewhen_shared::schedule::{DAY, Zone};
use wherewhen_shared::text::message::{clip, names, quote, some_of};

use super::capacity::{Amount, Balance, Capacity, Hour, Totals};
use super::outlook::{Change, Forecast, FreezeIn};
use crate::output::style::{BAD, HEADING, QUIET, WARNING};
use crate::output::words::differences;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const HOURS: &str = "0     6     12    18    ";

pub fn write(out: &mut dyn Write, forecast: &Forecast, zone: &Zone) -> Result<()> {
    let Forecast { from, to, changes, freezes, refusals, warnings, collisions, capacity, .. } = forecast;
    write_totals(out, capacity)?;
    writeln!(
        out,
        "{HEADING}Changes{HEADING:#} from {} to {}, {}",
        from.local(zone),
        to.local(zone),
        zone.name()
    )?;
    if changes.is_empty() {
        writeln!(out, "  none")?;
    }
    for together in changes.chunk_by(|a, b| a.at == b.at) {
        write_changes(out, together, zone)?;
    }
    if !freezes.is_empty() {
        writeln!(out, "\n{HEADING}Freezes{HEADING:#}")?;
    }
    for FreezeIn { namespaces, freeze } in freezes {
        writeln!(out, "  {}: {}", names(namespaces), freeze.in_words(from.0, zone))?;
    }
    if !refusals.is_empty() {
        writeln!(out, "\n{BAD}Refused{BAD:#}, so that what follows is not known")?;
    }
    for refusal in refusals {
        writeln!(
            out,
            "  {}  {}: {}: {}",
            refusal.at.local(zone),
            refusal.object,
            refusal.policy,
            refusal.message
        )?;
    }
    if !warnings.is_empty() {
        writeln!(out, "\n{WARNING}Warnings{WARNING:#}, each when it first applies")?;
    }
    for warning in warnings {
        writeln!(out, "  {}  {}: {}", warning.at.local(zone), warning.object, warning.message)?;
    }
    if !collisions.is_empty() {
        writeln!(out, "\n{HEADING}Rules that collide{HEADING:#}")?;
    }
    for collision in collisions {
        let (rule, first) = (quote(&collision.rule), collision.first.local(zone));
        writeln!(
            out,
            "  rule {rule} loses to {} on {}, first on {first}",
            collision.outranked_by,
            names(&collision.objects)
        )?;
    }
    write_capacity(out, capacity, zone)
}

/// Objects that change alike share a line.
fn write_changes(out: &mut dyn Write, together: &[Change], zone: &Zone) -> Result<()> {
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Change { at, object, fields, opened, closed } in together {
        let why = [(opened, "opens"), (closed, "closes")].into_iter().filter(|(rules, _)| !rules.is_empty());
        let why: Vec<_> = why.map(|(rules, edge)| format!("{} {edge}", names(rules))).collect();
        alike.entry((*at, &object.kind, differences(fields), why.join(", "))).or_default().push(object);
    }
    for ((at, kind, fields, why), objects) in alike {
        let why = if why.is_empty() { why } else { format!("  {QUIET}({why}){QUIET:#}") };
        writeln!(
            out,
            "  {}  {} {}: {fields}{why}",
            at.local(zone),
            clip(kind),
            some_of(objects, ", ", |object| object.path())
        )?;
    }
    Ok(())
}

fn number(amount: f64) -> String {
    if amount >= 100.0 {
        format!("{amount:.0}")
    } else {
        ((amount * 100.0).round() / 100.0).abs().to_string()
    }
}

fn range(Amount { least, most }: Amount) -> String {
    match [least, most].map(number) {
        [least, most] if least == most => least,
        [least, most] => format!("{least} to {most}"),
    }
}

fn write_capacity(out: &mut dyn Write, capacity: &Capacity, zone: &Zone) -> Result<()> {
    let peak = capacity.hours.iter().map(|hour| hour.cpu.most).fold(0.0, f64::max);
    let is_range = capacity.hours.iter().any(|hour| number(hour.cpu.least) != number(hour.cpu.most));
    if peak == 0.0 {
        writeln!(out, "\nNo workload here requests any CPU.")?;
    } else {
        let sides = if is_range { ": at least, and at most, as the autoscalers decide" } else { "" };
        writeln!(out, "\n{HEADING}Requested CPU{HEADING:#} by hour{sides}")?;
        writeln!(
            out,
            "  {QUIET}{:16}{}cores{QUIET:#}",
            "",
            format!("{HOURS}  ").repeat(1 + usize::from(is_range))
        )?;
        let day_of = |hour: &Hour| zone.local(hour.start.0).div_euclid(DAY);
        for day in capacity.hours.chunk_by(|a, b| day_of(a) == day_of(b)) {
            let least = bars(day, zone, |cpu| cpu.least / peak);
            let most = if is_range { bars(day, zone, |cpu| cpu.most / peak) } else { String::new() };
            let extremes = day
                .iter()
                .map(|hour| hour.cpu)
                .reduce(|a, b| Amount { least: a.least.min(b.least), most: a.most.max(b.most) });
            let date = day.first().map(|hour| hour.start.day(zone)).unwrap_or_default();
            writeln!(out, "  {date}  {least}{most}{}", range(extremes.unwrap_or_default()))?;
        }
    }
    Ok(())
}

fn in_words(Totals { cpu_hours, memory_gib_hours, cost }: &Totals) -> String {
    let cost = cost.map(|cost| format!(", worth {}", range(cost))).unwrap_or_default();
    format!("{} CPU hours and {} GiB hours of memory{cost}", range(*cpu_hours), range(*memory_gib_hours))
}

fn write_totals(out: &mut dyn Write, capacity: &Capacity) -> Result<()> {
    writeln!(out, "The rules save {}.", in_words(&capacity.all.saved))?;
    writeln!(out, "The rules add {}.", in_words(&capacity.all.added))?;
    if capacity.without_workload > 0 {
        writeln!(
            out,
            "That leaves out {} autoscaler(s) whose workload is not among the objects.",
            capacity.without_workload
        )?;
    }
    if capacity.without_template > 0 {
        writeln!(
            out,
            "That leaves out {} Rollout(s) whose workloadRef names none of the objects.",
            capacity.without_template
        )?;
    }
    for (namespace, Balance { saved, added }) in &capacity.namespaces {
        for (how, totals) in [("saved", saved), ("added", added)] {
            if !totals.is_nothing() {
                writeln!(out, "  {how} in {}: {}", clip(namespace), in_words(totals))?;
            }
        }
    }
    Ok(writeln!(out)?)
}

/// A column for each hour of the local clock.
fn bars(day: &[Hour], zone: &Zone, share: impl Fn(Amount) -> f64) -> String {
    let mut cells = [' '; 26];
    for hour in day {
        let height = (share(hour.cpu) * BARS.len() as f64 - 1e-6).ceil() as usize;
        if let Some(cell) = cells.get_mut((zone.local(hour.start.0).rem_euclid(DAY) / 3600) as usize) {
            *cell = height.checked_sub(1).and_then(|step| BARS.get(step)).copied().unwrap_or('.');
        }
    }
    cells.iter().collect()
}
