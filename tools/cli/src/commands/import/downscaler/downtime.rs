//! When an object is scaled down, and to what.
//!
//! Dated spans cut the future into stretches, each with its own weekly times. The last stretch gives the usual
//! times, and an earlier one that differs becomes a one-time window.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::quote;

use super::scope::{EXCLUDE, EXCLUDE_UNTIL, FORCES, PREFIX, SCHEDULES, Scaling, Scope, Scopes, replicas_key};
use super::{go, python};
use crate::args::import::Dialect;
use crate::commands::import::time::Times;

const MOST_DATES: usize = 32;

#[derive(Default, PartialEq)]
pub struct Downtime {
    pub weekly: Times,
    pub once: Vec<Once>,
    pub replicas: u32,
}

#[derive(PartialEq)]
pub struct Once {
    pub during: Range<i64>,
    pub is_down: bool,
}

/// A downtime, with what there is to say about it.
#[derive(Default)]
pub struct Reading {
    pub downtime: Downtime,
    pub notes: Vec<String>,
    pub differences: Vec<String>,
}

impl Downtime {
    pub fn is_never(&self) -> bool {
        self.weekly.is_never() && self.once.is_empty()
    }
}

pub fn read(scopes: Scopes<'_>, now: i64) -> Result<Reading> {
    if scopes.args.dialect == Dialect::Go {
        go::check(scopes)?;
    }
    let mut reading = Reading { notes: surprises(scopes), ..Reading::default() };
    let dates = dates_after(scopes, now);
    ensure!(dates.len() <= MOST_DATES, limits::exceeded(dates.len(), "dates to come", MOST_DATES));
    let usual = scaling_at(scopes, dates.last().copied().unwrap_or(now))?;
    reading.downtime.weekly = times_down(&usual)?;
    let starts = std::iter::once(now).chain(dates.iter().copied());
    for (start, end) in starts.zip(dates.iter().copied()) {
        reading.add_stretch(start..end, &scaling_at(scopes, start)?);
    }
    if reading.downtime.is_never() {
        return Ok(reading);
    }
    if !reading.downtime.once.is_empty() && usual.up != usual.down.complement() {
        reading.differences.push("after a dated span the downscaler leaves things as they are until its next period, and the rules go back to the usual times at once".to_owned());
    }
    if scopes.nearest("grace-period").is_some() {
        reading
            .differences
            .push(format!("{PREFIX}grace-period has no equal: what is created at night sleeps at once"));
    }
    reading.differences.extend(reading.downtime.weekly.clock_change_warning(now));
    let key = replicas_key(scopes.args.dialect);
    if let Some(text) = scopes.nearest(key) {
        let count = text.trim().parse().ok();
        reading.downtime.replicas =
            count.with_context(|| format!("{PREFIX}{key} is {}, and not a whole number", quote(text)))?;
    }
    Ok(reading)
}

impl Reading {
    fn add_stretch(&mut self, during: Range<i64>, scaling: &Scaling) {
        let is_down = match times_down(scaling) {
            Ok(times) if times == self.downtime.weekly => return,
            Ok(times) if times.is_always() || times.is_never() => times.is_always(),
            _ => {
                let [start, end] = [during.start, during.end].map(format_utc);
                self.differences
                    .push(format!("from {start} to {end} it has other weekly times, which are left out"));
                return;
            }
        };
        match self.downtime.once.last_mut() {
            Some(last) if last.is_down == is_down && last.during.end == during.start => {
                last.during.end = during.end
            }
            _ => self.downtime.once.push(Once { during, is_down }),
        }
    }
}

fn scaling_at(scopes: Scopes<'_>, instant: i64) -> Result<Scaling> {
    match scopes.args.dialect {
        Dialect::Python => python::scaling_at(scopes, instant),
        Dialect::Go => go::scaling_at(scopes, instant),
    }
}

fn times_down(Scaling { down, up }: &Scaling) -> Result<Times> {
    ensure!(
        down.is_never() || down.is_always() || !up.is_never(),
        "the downscaler scales it down and never back up, and a rule always gives back what it took. Add a time at which it is scaled up"
    );
    Times::since(down, up)
}

fn excluded_until(scope: &Scope, dialect: Dialect) -> Option<i64> {
    match dialect {
        Dialect::Python => python::excluded_until(scope),
        Dialect::Go => go::excluded_until(scope),
    }
}

/// The instants at which a dated span or an exclusion starts or ends.
fn dates_after(scopes: Scopes<'_>, now: i64) -> BTreeSet<i64> {
    let mut dates = BTreeSet::new();
    for scope in scopes.all() {
        dates.extend(excluded_until(scope, scopes.args.dialect));
        let keys = SCHEDULES.iter().chain(&FORCES).chain(&[EXCLUDE]);
        let spans = keys.filter_map(|key| scope.spans(key, scopes.args).ok()?);
        dates.extend(spans.flat_map(|spans| spans.dated).flat_map(|range| [range.start, range.end]));
    }
    dates.retain(|date| now < *date && *date < i64::MAX);
    dates
}

/// Settings that this dialect does not heed, though they look as if it would.
fn surprises(scopes: Scopes<'_>) -> Vec<String> {
    let dialect = scopes.args.dialect;
    let is_object = !scopes.object.is_empty();
    let scope = if is_object { scopes.object } else { scopes.namespace };
    let is_heeded = |key: &str| match dialect {
        _ if key == EXCLUDE_UNTIL => excluded_until(scope, dialect).is_some(),
        _ if SCHEDULES.contains(&key) || [EXCLUDE, "grace-period", replicas_key(dialect)].contains(&key) => {
            true
        }
        Dialect::Python => FORCES.contains(&key) && !is_object,
        Dialect::Go => FORCES.contains(&key) || [go::UPSCALE_EXCLUDED, "scale-children"].contains(&key),
    };
    let ignored = scope.keys().filter(|key| !is_heeded(key));
    let ignored = ignored
        .map(|key| format!("this dialect does not heed {PREFIX}{key} as it stands here, so it is ignored"));
    let spans = scope.keys().filter_map(|key| scope.spans(key, scopes.args).ok()?);
    let unmatched = spans.flat_map(|spans| spans.never_matching).map(|span| {
        format!(
            "{} passes midnight, so py-kube-downscaler never matches it, and the result does not either",
            quote(&span)
        )
    });
    ignored.chain(unmatched).collect()
}
