//! A plan in the terminal: a row for each day, and a column for each half hour of the local clock.

use std::collections::BTreeSet;
use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use chrono::Datelike;
use wherewhen_shared::schedule::instant::format_date;
use wherewhen_shared::schedule::{DAY, Zone, date_of};
use wherewhen_shared::text::message::{clip, names};

use super::plan::{ClockChange, Timeline};
use crate::output::style::{GOOD, HEADING, QUIET, WARNING};

const COLUMN: i64 = 1800;
/// Every zone's offset is a whole number of these.
const SLICE: i64 = 900;

/// Ordered so that the greatest is the one to show.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    NoSuchTime,
    Closed,
    Skipped,
    Open(char),
    Overlap,
    Fires(char),
}

fn letter(row: usize) -> char {
    ('A'..='Z').nth(row).unwrap_or('*')
}

pub fn draw(
    out: &mut dyn Write,
    plan: &Timeline,
    zone: &Zone,
    days: &[i64],
    changes: &[ClockChange],
) -> Result<()> {
    writeln!(out, "{HEADING}{}{HEADING:#}", plan.policy)?;
    if plan.rows.is_empty() {
        return Ok(writeln!(out, "  no rules; give rule objects with --cluster\n")?);
    }
    for (position, row) in plan.rows.iter().enumerate() {
        let suspended = if row.rule.is_suspended { " [suspended]" } else { "" };
        writeln!(
            out,
            "  {GOOD}{}{GOOD:#} {}{suspended}: {}",
            letter(position),
            clip(&row.rule.name),
            row.rule.schedule
        )?;
    }
    let hours: String = (0..24).step_by(3).map(|hour| format!("{hour:<6}")).collect();
    writeln!(out, "\n  {QUIET}{:16}{hours}  {}{QUIET:#}", "", zone.name())?;
    for (start, end) in days.iter().zip(days.iter().skip(1)) {
        let day = zone.local(*start).div_euclid(DAY);
        write!(out, "  {} {}  ", date_of(day).weekday(), format_date(day))?;
        for cell in cells(plan, zone, *start..*end) {
            let (style, symbol) = match cell {
                Cell::NoSuchTime => (QUIET, ' '),
                Cell::Closed => (QUIET, '.'),
                Cell::Skipped => (WARNING, '/'),
                Cell::Open(letter) => (GOOD, letter),
                Cell::Overlap => (WARNING, '#'),
                Cell::Fires(letter) => (GOOD, letter.to_ascii_lowercase()),
            };
            write!(out, "{style}{symbol}{style:#}")?;
        }
        let notes = notes(plan, *start..*end, changes).join("; ");
        writeln!(out, "{}{notes}", if notes.is_empty() { "" } else { "  " })?;
    }
    Ok(writeln!(out, "  {QUIET}A open   a fires   # overlap   / skipped by except{QUIET:#}\n")?)
}

fn any_in(instants: &[i64], time: &Range<i64>) -> bool {
    instants
        .get(instants.partition_point(|instant| *instant < time.start))
        .is_some_and(|instant| *instant < time.end)
}

fn cells(plan: &Timeline, zone: &Zone, day: Range<i64>) -> [Cell; (DAY / COLUMN) as usize] {
    let mut cells = [Cell::NoSuchTime; _];
    for start in day.step_by(SLICE as usize) {
        let slice = start..start + SLICE;
        let open = plan.stretches_in(slice.clone()).map(|stretch| match stretch.rows.as_slice() {
            [only] => Cell::Open(letter(*only)),
            _ => Cell::Overlap,
        });
        let marks = plan.rows.iter().enumerate().flat_map(|(position, row)| {
            [
                any_in(&row.firings, &slice).then_some(Cell::Fires(letter(position))),
                any_in(&row.skipped, &slice).then_some(Cell::Skipped),
            ]
        });
        if let Some(cell) = cells.get_mut((zone.local(start).rem_euclid(DAY) / COLUMN) as usize) {
            *cell = open.chain(marks.flatten()).fold(Cell::Closed.max(*cell), Cell::max);
        }
    }
    cells
}

fn notes(plan: &Timeline, day: Range<i64>, changes: &[ClockChange]) -> Vec<String> {
    let overlaps = plan.stretches_in(day.clone()).filter(|stretch| stretch.rows.len() > 1);
    let overlaps: BTreeSet<_> = overlaps
        .map(|stretch| stretch.rows.iter().map(|row| letter(*row).to_string()).collect::<Vec<_>>().join("+"))
        .collect();
    let skipped: Vec<_> = plan
        .rows
        .iter()
        .enumerate()
        .filter(|(_, row)| any_in(&row.skipped, &day))
        .map(|(position, _)| letter(position))
        .collect();
    let clocks = changes.iter().filter(|change| day.contains(&change.at)).map(|change| {
        let clock =
            |local: i64| format!("{:02}:{:02}", local.rem_euclid(DAY) / 3600, local.rem_euclid(3600) / 60);
        let way = if change.shift > 0 { "forward" } else { "back" };
        format!(
            "clocks go {way} from {} to {} in {}",
            clock(change.clock),
            clock(change.clock + change.shift),
            change.zone
        )
    });
    let overlaps = (!overlaps.is_empty()).then(|| format!("{} overlap", names(overlaps)));
    overlaps
        .into_iter()
        .chain((!skipped.is_empty()).then(|| format!("{} skipped", names(skipped))))
        .chain(clocks)
        .collect()
}
