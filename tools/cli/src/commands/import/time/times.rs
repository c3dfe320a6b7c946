//! Times that recur each week, perhaps on the clocks of several zones.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::text::limits;

use super::week::{MINUTES_IN_A_WEEK, Week};
use super::{clock_changes, hours};

/// Unix time begins on a Thursday.
const FIRST_MONDAY: i64 = 4 * DAY;
const MIXED_ZONES: &str =
    "its spans are in different time zones, and depend on each other in a way that hours cannot say";

/// Equal times in one zone have equal values.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Times {
    /// None is empty or full.
    weeks: BTreeMap<&'static str, Week>,
    /// Whether it holds outside all of the weeks, and not inside any. With one zone it is false.
    is_inverted: bool,
}

struct Hours {
    text: String,
    spans: usize,
    passes_midnight: bool,
}

impl Times {
    pub fn never() -> Self {
        Self::default()
    }

    pub fn always() -> Self {
        Self::never().complement()
    }

    pub fn in_zone(zone: &'static str, week: Week) -> Self {
        if week.is_empty() {
            Self::never()
        } else if week.is_full() {
            Self::always()
        } else {
            Self { weeks: BTreeMap::from([(zone, week)]), is_inverted: false }
        }
    }

    pub fn is_never(&self) -> bool {
        self.weeks.is_empty() && !self.is_inverted
    }

    pub fn is_always(&self) -> bool {
        self.weeks.is_empty() && self.is_inverted
    }

    fn only_week(&self) -> Option<(&'static str, &Week)> {
        let (zone, week) = self.weeks.first_key_value()?;
        (self.weeks.len() == 1).then_some((*zone, week))
    }

    pub fn complement(&self) -> Self {
        match self.only_week() {
            Some((zone, week)) => Self::in_zone(zone, week.complement()),
            None => Self { weeks: self.weeks.clone(), is_inverted: !self.is_inverted },
        }
    }

    pub fn or(&self, other: &Self) -> Result<Self> {
        if self.is_never() || other.is_always() {
            return Ok(other.clone());
        }
        if other.is_never() || self.is_always() {
            return Ok(self.clone());
        }
        if self.is_inverted || other.is_inverted {
            bail!(MIXED_ZONES);
        }
        let mut weeks = self.weeks.clone();
        for (zone, week) in &other.weeks {
            weeks.entry(zone).and_modify(|own| *own = own.union(week)).or_insert_with(|| week.clone());
        }
        Ok(if weeks.values().any(Week::is_full) {
            Self::always()
        } else {
            Self { weeks, is_inverted: false }
        })
    }

    pub fn without(&self, other: &Self) -> Result<Self> {
        Ok(self.complement().or(other)?.complement())
    }

    /// From each of `on` until the next of `off`.
    pub fn since(on: &Self, off: &Self) -> Result<Self> {
        match (on.only_week(), off.only_week()) {
            _ if on.is_never() || *on == off.complement() => Ok(on.clone()),
            (Some((zone, on)), Some((other, off))) if zone == other => {
                Ok(Self::in_zone(zone, Week::since(on, off)))
            }
            _ => bail!(MIXED_ZONES),
        }
    }

    /// `None` if one `hours` cannot say it.
    pub fn hours(&self) -> Option<String> {
        self.as_hours().map(|hours| hours.text)
    }

    fn as_hours(&self) -> Option<Hours> {
        if self.is_always() {
            return Some(Hours { text: "daily UTC".to_owned(), spans: 1, passes_midnight: false });
        }
        if self.is_inverted || self.is_never() {
            return None;
        }
        let mut texts = Vec::new();
        let mut passes_midnight = false;
        for (zone, week) in &self.weeks {
            for span in hours::spans(week) {
                passes_midnight |= span.passes_midnight();
                texts.push(span.text(zone));
            }
        }
        let text = texts.join("; ");
        let fits = texts.len() <= limits::SPANS_OF_HOURS && text.len() <= limits::HOURS_BYTES;
        fits.then_some(Hours { text, spans: texts.len(), passes_midnight })
    }

    /// With `outside` where that reads better. `None` if `hours` cannot say it.
    pub fn schedule(&self) -> Option<Value> {
        let inside = self.as_hours().map(|hours| (hours, false));
        let outside = self.complement().as_hours().map(|hours| (hours, true));
        let effort = |(hours, _): &(Hours, bool)| (hours.spans, hours.passes_midnight);
        Some(match inside.into_iter().chain(outside).min_by_key(effort)? {
            (hours, false) => json!({ "hours": hours.text }),
            (hours, true) => json!({ "hours": hours.text, "outside": true }),
        })
    }

    pub fn clock_change_warning(&self, now: i64) -> Option<String> {
        let minute_of_week =
            |local: i64| ((local - FIRST_MONDAY) / 60).rem_euclid(MINUTES_IN_A_WEEK as i64) as usize;
        self.weeks.iter().find_map(|(zone, week)| {
            clock_changes::warning(zone, now, |local| {
                local.clone().step_by(60).any(|time| week.changes_at(minute_of_week(time)))
            })
        })
    }
}
