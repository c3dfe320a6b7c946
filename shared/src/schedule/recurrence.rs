//! Cron windows. Those that touch or overlap are one, so finding an edge means following a chain.

use std::cell::OnceCell;

use super::firings::Firings;
use super::{DAY, Window};

/// A chain with no gap this far from now is endless.
const HORIZON: i64 = 400 * DAY;

#[derive(Clone, Debug)]
pub enum Ending {
    After(i64),
    AtFirst(Firings),
}

#[derive(Clone, Debug)]
pub struct Recurrence {
    pub starts: Firings,
    pub ending: Ending,
    pub lead: i64,
    days_are_solid: OnceCell<bool>,
}

impl Recurrence {
    pub fn new(starts: Firings, ending: Ending, lead: i64) -> Self {
        Self { starts, ending, lead, days_are_solid: OnceCell::new() }
    }

    /// The end of one firing's own window.
    fn end_of(&self, start: i64) -> Option<i64> {
        match &self.ending {
            Ending::After(duration) => Some(start + duration),
            Ending::AtFirst(ends) => ends.first_from(start + 1),
        }
    }

    /// Whether the windows of one day always join up. If so a chain is followed a day at a time;
    /// if not, it breaks within days. Either way the search is short.
    fn days_are_solid(&self) -> bool {
        *self.days_are_solid.get_or_init(|| {
            let times = self.starts.pattern.times();
            let seconds = |minutes: u32| i64::from(minutes) * 60;
            times.clone().zip(times.skip(1)).all(|(start, next)| {
                let end = match &self.ending {
                    Ending::After(duration) => Some(seconds(start) + duration),
                    Ending::AtFirst(ends) => ends.pattern.first_time_from(start + 1).map(seconds),
                };
                end.is_none_or(|end| seconds(next) - self.lead <= end)
            })
        })
    }

    /// Where the chain that holds this firing ends.
    fn chain_end(&self, mut start: i64, horizon: i64) -> Option<i64> {
        loop {
            let end = self.end_of(start).filter(|end| *end <= horizon)?;
            let Some(later) = self.starts.last_until(end + self.lead).filter(|later| *later > start) else {
                return Some(end);
            };
            start = if self.days_are_solid() {
                self.starts.last_until(self.starts.day_around(later).1)?
            } else {
                later
            };
        }
    }

    /// Where the chain that holds this firing opens.
    fn chain_start(&self, mut start: i64, horizon: i64) -> Option<i64> {
        while start - self.lead >= horizon {
            let opening = start - self.lead;
            let reaching_from = match &self.ending {
                Ending::After(duration) => opening - duration,
                Ending::AtFirst(ends) => ends.last_until(opening - 1)?,
            };
            let Some(earlier) = self.starts.first_from(reaching_from).filter(|earlier| *earlier < start)
            else {
                return Some(opening);
            };
            start = if self.days_are_solid() {
                self.starts.first_from(self.starts.day_around(earlier).0)?
            } else {
                earlier
            };
        }
        None
    }

    /// The latest firing whose window has opened, and that window's own end.
    fn latest(&self, now: i64) -> Option<(i64, Option<i64>)> {
        self.starts.last_until(now + self.lead).map(|start| (start, self.end_of(start)))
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
        self.starts.first_from(now + self.lead + 1).map(|start| start - self.lead)
    }

    /// For an instant outside any window.
    pub fn last_closing(&self, now: i64) -> Option<i64> {
        self.latest(now)?.1
    }
}
