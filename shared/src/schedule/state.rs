//! A schedule, and its state at an instant.

use std::cell::Cell;
use std::rc::Rc;

use super::except::Exceptions;
use super::firings::Firings;
use super::pattern::Pattern;
use super::recurrence::Recurrence;
use super::union::{around, remembered};
use super::units::{Day, Window};
use super::zone::Zone;

fn midnights(zone: &Rc<Zone>) -> Firings {
    Firings::new(Pattern::MIDNIGHT, Rc::clone(zone))
}

/// The start of the local day that holds the instant, and the starts of the days after it.
pub fn day_starts(zone: &Rc<Zone>, instant: i64) -> impl Iterator<Item = i64> + use<> {
    let midnights = midnights(zone);
    std::iter::successors(midnights.last_until(instant), move |start| midnights.first_from(start + 1))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Apply,
    Remove,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Once {
        start: i64,
        end: Option<i64>,
        lead: i64,
    },
    Recurring(Recurrence),
    Firing {
        firings: Firings,
        action: Action,
        not_before: i64,
    },
    /// A calendar, or hours.
    Union {
        title: Title,
        windows: Rc<Union>,
        lead: i64,
    },
    /// The complement of a schedule that has windows.
    Outside(Box<Schedule>),
}

/// Where a union came from. It is put into words only when it is shown.
#[derive(Clone, Debug)]
pub(super) enum Title {
    Calendar(String),
    Hours { text: String, except: Rc<Exceptions> },
    Never,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub(super) zone: Rc<Zone>,
    pub(super) shape: Shape,
}

/// A schedule at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    /// The open window. For an action, the time from its latest firing to its next.
    pub window: Option<Window>,
    /// The next opening, closing or firing.
    pub next_change: Option<i64>,
}

impl Schedule {
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// Open whenever this one is closed. It must have windows.
    pub fn outside(self) -> Self {
        Self { zone: Rc::clone(&self.zone), shape: Shape::Outside(Box::new(self)) }
    }

    pub(crate) fn never(zone: Rc<Zone>) -> Self {
        Self::union(Title::Never, Vec::new(), zone, 0)
    }

    pub(super) fn union(title: Title, parts: Vec<Self>, zone: Rc<Zone>, lead: i64) -> Self {
        Self { zone, shape: Shape::Union { title, windows: Rc::new(Union::of(parts)), lead } }
    }

    /// How many single schedules it is made of.
    pub(super) fn size(&self) -> usize {
        match &self.shape {
            Shape::Union { windows, .. } => windows.parts.iter().map(Self::size).sum(),
            Shape::Outside(inner) => inner.size(),
            Shape::Once { .. } | Shape::Recurring(_) | Shape::Firing { .. } => 1,
        }
    }

    pub fn action(&self) -> Option<Action> {
        match self.shape {
            Shape::Firing { action, .. } => Some(action),
            _ => None,
        }
    }

    /// An action rule that is created at noon did not fire that morning.
    pub fn ignore_firings_before(&mut self, instant: i64) {
        if let Shape::Firing { not_before, .. } = &mut self.shape {
            *not_before = instant;
        }
    }

    pub fn state(&self, now: i64) -> State {
        let window = match &self.shape {
            Shape::Once { start, end, lead } => (start - lead <= now && end.is_none_or(|end| now < end))
                .then_some(Window { start: Some(start - lead), end: *end }),
            Shape::Recurring(recurrence) => recurrence.window_at(now),
            Shape::Union { windows, .. } => return windows.state(now),
            Shape::Outside(inner) => {
                let State { window: inside, next_change } = inner.state(now);
                let window =
                    inside.is_none().then(|| Window { start: inner.closing_before(now), end: next_change });
                return State { window, next_change };
            }
            Shape::Firing { firings, not_before, .. } => {
                let latest = firings.last_until(now).filter(|firing| firing >= not_before);
                latest.map(|firing| Window { start: Some(firing), end: firings.first_from(now + 1) })
            }
        };
        State { window, next_change: window.map_or_else(|| self.opening_after(now), |window| window.end) }
    }

    /// As [`Self::state`] has it, without the search for the window's edges.
    pub fn is_open(&self, now: i64) -> bool {
        match &self.shape {
            Shape::Recurring(recurrence) => recurrence.is_open(now),
            Shape::Union { windows, .. } => windows.is_open(now),
            Shape::Outside(inner) => !inner.is_open(now),
            Shape::Once { .. } | Shape::Firing { .. } => self.state(now).window.is_some(),
        }
    }

    /// The next opening or firing, for an instant outside any window or at the end of one.
    pub fn opening_after(&self, now: i64) -> Option<i64> {
        match &self.shape {
            Shape::Once { start, lead, .. } => Some(start - lead).filter(|opening| now < *opening),
            Shape::Recurring(recurrence) => recurrence.next_opening(now),
            Shape::Firing { firings, not_before, .. } => firings.first_from((now + 1).max(*not_before)),
            Shape::Union { windows, .. } => windows.opening_after(now),
            Shape::Outside(inner) => inner.state(now).window?.end,
        }
    }

    /// The last closing, for an instant outside any window.
    pub fn closing_before(&self, now: i64) -> Option<i64> {
        match &self.shape {
            Shape::Once { end, .. } => end.filter(|end| *end <= now),
            Shape::Recurring(recurrence) => recurrence.last_closing(now),
            Shape::Firing { .. } => None,
            Shape::Union { windows, .. } => {
                windows.parts.iter().filter_map(|one| one.closing_before(now)).max()
            }
            Shape::Outside(inner) => inner.state(now).window?.start,
        }
    }

    /// The start of the next local day.
    pub fn next_midnight(&self, now: i64) -> Option<i64> {
        midnights(&self.zone).first_from(now + 1)
    }

    pub(super) fn starts(&self) -> Option<&Firings> {
        match &self.shape {
            Shape::Once { .. } | Shape::Union { .. } | Shape::Outside(_) => None,
            Shape::Recurring(Recurrence { starts: firings, .. }) | Shape::Firing { firings, .. } => {
                Some(firings)
            }
        }
    }

    fn day_of(&self, instant: i64) -> Day {
        self.zone.span(instant).wall_time(instant).day()
    }

    /// The local days in `[from, to)` on which `except` drops a firing, each as its first such firing.
    pub fn skipped(&self, from: i64, to: i64) -> Vec<i64> {
        match &self.shape {
            Shape::Outside(inner) => return inner.skipped(from, to),
            Shape::Union { windows, .. } => {
                let mut firings: Vec<_> =
                    windows.parts.iter().flat_map(|one| one.skipped(from, to)).collect();
                firings.sort_unstable();
                firings.dedup_by_key(|firing| self.day_of(*firing));
                return firings;
            }
            _ => {}
        }
        let Some(starts) = self.starts().filter(|starts| !starts.except.is_empty()) else {
            return Vec::new();
        };
        let all = Firings { except: Rc::default(), ..starts.clone() };
        let firsts = std::iter::successors(all.first_from(from), |firing| {
            all.first_from(self.next_midnight(*firing)?)
        });
        firsts
            .take_while(|firing| *firing < to)
            .filter(|firing| starts.except.around(self.day_of(*firing)).is_some())
            .collect()
    }
}

/// The windows of a calendar, or of hours. It keeps its last answers, since each rule that shares it asks about the same instant.
#[derive(Debug)]
pub(super) struct Union {
    pub parts: Vec<Schedule>,
    last_state: Cell<Option<(i64, State)>>,
    last_open: Cell<Option<(i64, bool)>>,
}

impl Union {
    pub fn of(parts: Vec<Schedule>) -> Self {
        Self { parts, last_state: Cell::new(None), last_open: Cell::new(None) }
    }

    pub fn state(&self, now: i64) -> State {
        remembered(&self.last_state, now, || {
            if let [only] = self.parts.as_slice() {
                return only.state(now);
            }
            let window = around(now, |at| self.parts.iter().filter_map(move |one| one.state(at).window));
            State { window, next_change: window.map_or_else(|| self.opening_after(now), |window| window.end) }
        })
    }

    pub fn is_open(&self, now: i64) -> bool {
        remembered(&self.last_open, now, || self.parts.iter().any(|one| one.is_open(now)))
    }

    pub fn opening_after(&self, now: i64) -> Option<i64> {
        self.parts.iter().filter_map(|one| one.opening_after(now)).min()
    }
}
