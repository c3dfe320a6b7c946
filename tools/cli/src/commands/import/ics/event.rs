//! An all-day event.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use icalendar::parser::Component;
use wherewhen_shared::text::message::quote;

use super::file::{date, value, values};
use super::yearly::Yearly;

const MOST_DAYS: i64 = 366;

pub struct Event {
    pub start: NaiveDate,
    /// At least 1.
    pub days: u64,
    pub recurrence: Option<Yearly>,
    /// Further starts, and those that do not take place.
    pub added: BTreeSet<NaiveDate>,
    pub removed: BTreeSet<NaiveDate>,
}

impl Event {
    pub fn read(component: &Component<'_>) -> Result<Self> {
        let start = whole_day(value(component, "DTSTART").context("it has no DTSTART")?)?;
        let has_time = value(component, "DTSTART").is_some_and(|text| text.contains('T'));
        let days = match (value(component, "DTEND"), value(component, "DURATION")) {
            // DTEND is the day after the last, but some programs write the same day for an event of one day.
            (Some(end), _) => (whole_day(end)? - start).num_days(),
            (None, Some(duration)) => days_in(duration)?,
            (None, None) => 0,
        };
        ensure!(days > 0 || !has_time, "it is not an all-day event");
        ensure!(days >= 0, "it ends before it starts");
        ensure!(days <= MOST_DAYS, "it lasts longer than {MOST_DAYS} days");
        ensure!(
            values(component, "RRULE").count() <= 1 && value(component, "EXRULE").is_none(),
            "it has more than one recurrence rule"
        );
        let dates = |name| -> Result<BTreeSet<_>> {
            values(component, name).flat_map(|list| list.split(',')).map(whole_day).collect()
        };
        Ok(Self {
            start,
            days: days.max(1).unsigned_abs(),
            recurrence: value(component, "RRULE").map(|rule| Yearly::parse(rule, start)).transpose()?,
            added: dates("RDATE")?,
            removed: dates("EXDATE")?,
        })
    }
}

/// Some programs write an all-day event from one local midnight to another.
fn whole_day(text: &str) -> Result<NaiveDate> {
    let day = date(text)?;
    ensure!(text.split_once('T').is_none_or(|(_, time)| time == "000000"), "it is not an all-day event");
    Ok(day)
}

fn days_in(duration: &str) -> Result<i64> {
    let count = |unit| duration.strip_prefix('P')?.strip_suffix(unit)?.parse::<u16>().ok().map(i64::from);
    match (count('D'), count('W')) {
        (Some(days), _) => Ok(days),
        (None, Some(weeks)) => Ok(7 * weeks),
        (None, None) => bail!("its DURATION, {}, is not in whole days", quote(duration)),
    }
}
