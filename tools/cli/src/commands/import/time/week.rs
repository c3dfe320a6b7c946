//! A set of minutes of the week, on a local clock. Minute 0 is Monday at 00:00.

use std::ops::Range;

pub const MINUTES_IN_A_DAY: usize = 24 * 60;
pub const MINUTES_IN_A_WEEK: usize = 7 * MINUTES_IN_A_DAY;

#[derive(Clone, PartialEq, Eq)]
pub struct Week(Vec<bool>);

impl Week {
    /// `holds` is given a day from 0 to 6, and a minute of that day.
    pub fn of(holds: impl Fn(usize, usize) -> bool) -> Self {
        Self((0..MINUTES_IN_A_WEEK).map(|at| holds(at / MINUTES_IN_A_DAY, at % MINUTES_IN_A_DAY)).collect())
    }

    /// The minutes at which the latest event was one of `on`, and not one of `off`.
    pub fn since(on: &Self, off: &Self) -> Self {
        Self(latch(on.0.iter().zip(&off.0)))
    }

    /// The minutes after which the next event is one of `on`, which wins a tie.
    pub fn before(on: &Self, off: &Self) -> Self {
        let mut minutes = latch(on.0.iter().zip(&off.0).rev());
        minutes.reverse();
        // An event at the start of a minute is already past during that minute.
        minutes.rotate_left(1);
        Self(minutes)
    }

    /// The week repeats, so any minute from 0 on will do.
    pub fn has(&self, minute: usize) -> bool {
        self.0.get(minute % MINUTES_IN_A_WEEK) == Some(&true)
    }

    pub fn changes_at(&self, minute: usize) -> bool {
        self.has(minute) != self.has(minute + MINUTES_IN_A_WEEK - 1)
    }

    pub fn is_empty(&self) -> bool {
        !self.0.contains(&true)
    }

    pub fn is_full(&self) -> bool {
        !self.0.contains(&false)
    }

    pub fn complement(&self) -> Self {
        Self(self.0.iter().map(|holds| !holds).collect())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(one, other)| *one || *other).collect())
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(one, other)| *one && *other)
    }

    /// Each unbroken stretch of a week that is not full. The last may end in the next week.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..MINUTES_IN_A_WEEK).filter(|minute| self.has(*minute) && self.changes_at(*minute));
        starts.map(|start| start..start + (start..).take_while(|minute| self.has(*minute)).count())
    }
}

/// The first round finds the state in which the week begins.
fn latch<'w>(events: impl Iterator<Item = (&'w bool, &'w bool)> + Clone) -> Vec<bool> {
    let states = events.clone().chain(events).scan(false, |state, (on, off)| {
        *state = *on || (*state && !off);
        Some(*state)
    });
    states.skip(MINUTES_IN_A_WEEK).collect()
}
