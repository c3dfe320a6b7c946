//! Cron windows. Those that touch or overlap are one, so finding an edge means following a chain.

use std::cell::OnceCell;

use super::firings::{Firings, LAST_MINUTE};
use super::units::{DAY, WallTime, Window};
use crate::text::limits;

/// A chain with no gap this far from now is endless.
const HORIZON: i64 = limits::HORIZON_DAYS * DAY;

#[derive(Clone, Debug)]
pub enum Ending {
    After(i64),
    AtFirst(Firings),
    /// When the local clock has moved on by this much.
    OnTheClock(i64),
}

/// How far each window is sure to reach the next, while the offset stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Joins {
    NotAlways,
    WithinDays,
    AcrossDays,
}

#[derive(Clone, Debug)]
pub struct Recurrence {
    pub starts: Firings,
    pub ending: Ending,
    pub lead: i64,
    joins: OnceCell<Joins>,
}

impl Recurrence {
    pub fn new(starts: Firings, ending: Ending, lead: i64) -> Self {
        Self { starts, ending, lead, joins: OnceCell::new() }
    }

    /// The end of one firing's own window.
    fn end_of(&self, start: i64) -> Option<i64> {
        match &self.ending {
            Ending::After(duration) => Some(start + duration),
            Ending::AtFirst(ends) => ends.first_from(start + 1),
            Ending::OnTheClock(length) => {
                Some(self.starts.zone.reaches(WallTime(self.starts.time_of(start)?.0 + length)))
            }
        }
    }

    /// If windows do not join up within a day, a chain breaks within days. If they do, it is followed
    /// a day or a season at a time. Either way the search is short.
    fn joins(&self) -> Joins {
        *self.joins.get_or_init(|| {
            let seconds = |minutes: u32| i64::from(minutes) * 60;
            // An end that is not on the same day is taken at its earliest: the next day's first.
            let reaches = |start: u32, next: i64| {
                let end = match &self.ending {
                    Ending::After(duration) | Ending::OnTheClock(duration) => seconds(start) + duration,
                    Ending::AtFirst(Firings { pattern, .. }) => {
                        pattern.first_time_from(start + 1).map_or_else(|| DAY + seconds(pattern.first_time_from(0).unwrap_or(0)), seconds)
                    }
                };
                next - self.lead <= end
            };
            let pattern = &self.starts.pattern;
            let times = pattern.times();
            let overnight = pattern.last_time_until(LAST_MINUTE).zip(pattern.first_time_from(0));
            // Windows that last an hour, or start every minute, need no look at each pair.
            let is_dense = pattern.is_hourly() && matches!(self.ending, Ending::After(duration) if duration >= 3600 || pattern.minutes.count_ones() == 60);
            if !(is_dense || times.clone().zip(times.skip(1)).all(|(start, next)| reaches(start, seconds(next)))) {
                Joins::NotAlways
            } else if pattern.is_daily() && overnight.is_some_and(|(last, first)| reaches(last, DAY + seconds(first))) {
                Joins::AcrossDays
            } else {
                Joins::WithinDays
            }
        })
    }

    /// The time around a firing in which all windows are known to join up.
    fn joined_around(&self, firing: i64) -> (i64, i64) {
        match self.joins() {
            Joins::NotAlways => (firing, firing),
            joins => self.starts.stretch_around(firing, joins == Joins::WithinDays),
        }
    }

    /// Where the chain that holds this firing ends.
    fn chain_end(&self, mut start: i64, horizon: i64) -> Option<i64> {
        loop {
            let end = self.end_of(start).filter(|end| *end <= horizon)?;
            let Some(later) = self.starts.last_until(end + self.lead).filter(|later| *later > start) else {
                return Some(end);
            };
            let (_, reach) = self.joined_around(later);
            start = if reach > later { self.starts.last_until(reach)? } else { later };
        }
    }

    /// Where the chain that holds this firing opens.
    fn chain_start(&self, mut start: i64, horizon: i64) -> Option<i64> {
        while start - self.lead >= horizon {
            let opening = start - self.lead;
            let reaching_from = match &self.ending {
                Ending::After(duration) => opening - duration,
                Ending::AtFirst(ends) => ends.last_until(opening - 1)?,
                Ending::OnTheClock(_) => {
                    let reaches = |earlier: &i64| self.end_of(*earlier) >= Some(opening);
                    self.starts.last_until(start - 1).filter(reaches).unwrap_or(start)
                }
            };
            let Some(earlier) = self.starts.first_from(reaching_from).filter(|earlier| *earlier < start)
            else {
                return Some(opening);
            };
            let (reach, _) = self.joined_around(earlier);
            start = if reach < earlier { self.starts.first_from(reach)? } else { earlier };
        }
        None
    }

    /// The latest firing whose window has opened, and that window's own end.
    fn latest(&self, now: i64) -> Option<(i64, Option<i64>)> {
        let mut start = self.starts.last_until(now + self.lead)?;
        if self.is_skipped(start) {
            start = self.starts.last_until(start - 1)?;
        }
        Some((start, self.end_of(start)))
    }

    /// Whether the clocks jump over the whole of a firing's window.
    fn is_skipped(&self, start: i64) -> bool {
        matches!(self.ending, Ending::OnTheClock(_)) && self.end_of(start) == Some(start - self.lead)
    }

    pub fn is_open(&self, now: i64) -> bool {
        self.latest(now).is_some_and(|(_, end)| end.is_none_or(|end| now < end))
    }

    pub fn window_at(&self, now: i64) -> Option<Window> {
        let (start, _) = self.latest(now).filter(|(_, end)| end.is_none_or(|end| now < end))?;
        Some(Window {
            start: self.chain_start(start, now - HORIZON),
            end: self.chain_end(start, now + HORIZON),
        })
    }

    /// For an instant outside any window.
    pub fn next_opening(&self, now: i64) -> Option<i64> {
        let mut start = self.starts.first_from(now + self.lead + 1)?;
        if self.is_skipped(start) {
            start = self.starts.first_from(start + 1)?;
        }
        Some(start - self.lead)
    }

    /// For an instant outside any window.
    pub fn last_closing(&self, now: i64) -> Option<i64> {
        self.latest(now)?.1
    }
}
