//! A cron expression as kube-green and KEDA read it.

use anyhow::{Result, anyhow, bail, ensure};
use wherewhen_shared::schedule::{DAY, Schedule};
use wherewhen_shared::text::message::quote;

use super::week::Week;

/// 2024-01-01, a Monday, at 00:00 UTC.
const A_MONDAY: i64 = 1_704_067_200;
const LONGEST_EXPRESSION: usize = 1_024;

pub struct Cron {
    fields: [String; 5],
    /// In UTC, so that it gives readings of the clock.
    firings: Schedule,
}

impl Cron {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(
            text.len() <= LONGEST_EXPRESSION,
            "{} is over the limit of {LONGEST_EXPRESSION} bytes",
            quote(text)
        );
        let firings = firings_of(text)?;
        let fields: Vec<_> = text.split_ascii_whitespace().map(str::to_owned).collect();
        let Ok(fields) = <[String; 5]>::try_from(fields) else {
            bail!("{} does not have five fields", quote(text))
        };
        let [.., weekdays] = &fields;
        ensure!(
            !weekdays.split(',').any(has_sunday_last),
            "the days {} have Sunday at the end of the week, which the tool itself refuses; Sunday is 0",
            quote(weekdays)
        );
        Ok(Self { fields, firings })
    }

    pub fn text(&self) -> String {
        self.fields.join(" ")
    }

    pub fn firings_after(&self, instant: i64) -> impl Iterator<Item = i64> {
        firings_after(&self.firings, instant)
    }

    /// `None` if it goes by the day of the month, or by the month.
    pub fn week(&self) -> Option<Week> {
        let [minute, hour, day, month, weekday] = &self.fields;
        if ![day, month].iter().all(|field| matches!(field.as_str(), "*" | "?")) {
            return None;
        }
        let minutes = values::<60>(&format!("{minute} * * * *"), 60)?;
        let hours = values::<24>(&format!("0 {hour} * * *"), 3_600)?;
        let days = values::<7>(&format!("0 0 * * {weekday}"), DAY)?;
        Some(Week::of(|day, minute| {
            [days.get(day), hours.get(minute / 60), minutes.get(minute % 60)] == [Some(&true); 3]
        }))
    }
}

/// As `7`, `5-7` or `FRI-SUN`, which our own cron takes.
fn has_sunday_last(item: &str) -> bool {
    let range = item.split('/').next().unwrap_or(item).to_lowercase();
    let (first, last) = range.split_once('-').unwrap_or((&range, &range));
    last.parse() == Ok(7) || (last == "sun" && !matches!(first, "sun" | "0"))
}

fn firings_of(text: &str) -> Result<Schedule> {
    Schedule::of_firings(text, "UTC")
        .map_err(|problem| anyhow!("the cron expression {} {problem}", quote(text)))
}

fn firings_after(schedule: &Schedule, instant: i64) -> impl Iterator<Item = i64> {
    std::iter::successors(schedule.opening_after(instant), |firing| schedule.opening_after(*firing))
}

/// Which values one field has, found by where an expression with only that field fires.
fn values<const COUNT: usize>(expression: &str, unit: i64) -> Option<[bool; COUNT]> {
    let schedule = firings_of(expression).ok()?;
    let mut values = [false; COUNT];
    for firing in firings_after(&schedule, A_MONDAY - 1) {
        let Some(value) = values.get_mut(usize::try_from((firing - A_MONDAY) / unit).ok()?) else { break };
        *value = true;
    }
    Some(values)
}
