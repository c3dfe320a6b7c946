//! A cron expression as kube-green and KEDA read it.

use anyhow::{Result, anyhow, bail, ensure};
use wherewhen_shared::schedule::{DAY, Schedule};
use wherewhen_shared::text::message::quote;

use super::clock_changes;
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
        let minutes = values(&format!("{minute} * * * *"), 60, 60)?;
        let hours = values(&format!("0 {hour} * * *"), 3_600, 24)?;
        let days = values(&format!("0 0 * * {weekday}"), DAY, 7)?;
        let times = hours.iter().flat_map(|hour| minutes.iter().map(move |minute| hour * 60 + minute));
        Some(Week::of(days.into_iter(), &times.map(|time| time..time + 1).collect::<Vec<_>>()))
    }

    pub fn clock_change_warning(&self, zone: &str, now: i64) -> Option<String> {
        clock_changes::warning(zone, now, |local| {
            self.firings_after(local.start - 1).next().is_some_and(|firing| local.contains(&firing))
        })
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
fn values(expression: &str, unit: i64, count: usize) -> Option<Vec<usize>> {
    let schedule = firings_of(expression).ok()?;
    let values = firings_after(&schedule, A_MONDAY - 1)
        .map_while(|firing| ((firing - A_MONDAY) / unit).try_into().ok());
    Some(values.take_while(|value| *value < count).collect())
}
