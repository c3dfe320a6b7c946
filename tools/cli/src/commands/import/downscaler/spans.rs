//! A downscaler's time spans, as `Mon-Fri 07:30-20:30 Europe/Berlin,2027-01-01T00:00:00+01:00-2027-01-02T00:00:00+01:00`.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use wherewhen_shared::schedule::Zone;
use wherewhen_shared::schedule::instant::parse_boundary;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::quote;

use crate::args::import::{Dialect, DownscalerArgs};
use crate::commands::import::time::{MINUTES_IN_A_DAY, Times, Week};

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// As `2027-01-01T00:00:00+01:00`, the only form that the Python one takes.
const PYTHON_INSTANT_BYTES: usize = 25;

#[derive(Default)]
pub struct Spans {
    weekly: Times,
    pub dated: Vec<Range<i64>>,
    /// Those that pass midnight, under the Python one.
    pub never_matching: Vec<String>,
}

impl Spans {
    pub fn parse(text: &str, args: &DownscalerArgs) -> Result<Self> {
        ensure!(
            text.len() <= limits::HOURS_BYTES,
            limits::exceeded(text.len(), "bytes", limits::HOURS_BYTES)
        );
        let mut spans = Self::default();
        for span in text.split(',').map(str::trim) {
            let constant = match args.dialect {
                Dialect::Python => constant(text, "always", "never"),
                Dialect::Go => constant(span, "always", "never").or_else(|| constant(span, "true", "false")),
            };
            if let Some(times) = constant {
                spans.weekly = spans.weekly.or(&times)?;
            } else if let Some(range) = dated(span, args.dialect) {
                spans.dated.push(range);
            } else {
                spans.add_weekly(span, args).with_context(|| quote(span))?;
            }
        }
        Ok(spans)
    }

    /// The weekly times as they stand at this instant, when a dated span may hold at all of them.
    pub fn at(&self, instant: i64) -> Times {
        if self.dated.iter().any(|range| range.contains(&instant)) {
            Times::always()
        } else {
            self.weekly.clone()
        }
    }

    fn add_weekly(&mut self, span: &str, args: &DownscalerArgs) -> Result<()> {
        let words: Vec<_> = match args.dialect {
            Dialect::Python => span.split(' ').collect(),
            Dialect::Go => span.split_ascii_whitespace().collect(),
        };
        let (days, times, zone) = match words.as_slice() {
            [times] => (None, *times, None),
            [times, zone] if times.contains(':') => (None, *times, Some(*zone)),
            [days, times] => (Some(*days), *times, None),
            [days, times, zone] => (Some(*days), *times, Some(*zone)),
            _ => return Err(not_a_span()),
        };
        let (start, end) = both(times, |time| minute_of_day(time, args.dialect)).ok_or_else(not_a_span)?;
        let days =
            days.or(args.default_weekframe.as_deref()).context("it has no days; give --default-weekframe")?;
        let weekday = |name: &str| DAYS.iter().position(|day| day.eq_ignore_ascii_case(name));
        let (first, last) = both(days, weekday).ok_or_else(not_a_span)?;
        let zone = zone.or(args.default_timezone).context("it has no time zone; give --default-timezone")?;
        let is_letters = zone.chars().all(|c| c.is_ascii_alphabetic() || "/_".contains(c));
        ensure!(
            is_letters || args.dialect == Dialect::Go,
            "py-kube-downscaler takes only letters, / and _ in a zone"
        );
        let zone = Zone::named(zone).map_err(|problem| anyhow!("its zone {problem}"))?.name();

        if start > end && args.dialect == Dialect::Python {
            self.never_matching.push(span.to_owned());
            return Ok(());
        }
        // Each instant goes by its own weekday, so `Mon-Fri 20:00-08:00` has Monday morning and not Saturday's.
        let days = (first..=first + (last + 7 - first) % 7).map(|day| day % 7);
        let times = if start <= end { [start..end, 0..0] } else { [0..end, start..MINUTES_IN_A_DAY] };
        let week = Week::of(days, &times);
        self.weekly = self.weekly.or(&Times::in_zone(zone, week))?;
        Ok(())
    }
}

fn not_a_span() -> anyhow::Error {
    anyhow!(
        "the downscaler cannot read this either; it takes spans such as Mon-Fri 07:30-20:30 Europe/Berlin"
    )
}

pub fn constant(text: &str, always: &str, never: &str) -> Option<Times> {
    if text.eq_ignore_ascii_case(always) {
        Some(Times::always())
    } else {
        text.eq_ignore_ascii_case(never).then(Times::never)
    }
}

fn both(range: &str, read: impl Fn(&str) -> Option<usize>) -> Option<(usize, usize)> {
    let (first, last) = range.split_once('-')?;
    read(first).zip(read(last))
}

fn minute_of_day(time: &str, dialect: Dialect) -> Option<usize> {
    let two_digits = |text: &str| {
        let is_two_digits = text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_digit());
        is_two_digits.then(|| text.parse::<usize>().ok())?
    };
    let (hour, minute) = time.split_once(':')?;
    let (hour, minute) = two_digits(hour).zip(two_digits(minute))?;
    (dialect == Dialect::Python || (hour <= 24 && minute < 60)).then_some(hour * 60 + minute)
}

fn dated(span: &str, dialect: Dialect) -> Option<Range<i64>> {
    let instant = |text: &str| {
        let text = if dialect == Dialect::Go { text.trim() } else { text };
        let is_taken = dialect == Dialect::Go || text.len() == PYTHON_INSTANT_BYTES;
        is_taken.then(|| parse_boundary(text).ok())?
    };
    let after = |word: &str| instant(span.strip_prefix(word)?.trim_start_matches([' ', '-']));
    let between = |(dash, _)| Some(instant(span.get(..dash)?)?..instant(span.get(dash + 1..)?)?);
    let closed = span.match_indices('-').find_map(between);
    match dialect {
        Dialect::Python => closed,
        Dialect::Go => {
            closed.or_else(|| Some(after("from")?..i64::MAX)).or_else(|| Some(i64::MIN..after("until")?))
        }
    }
}
