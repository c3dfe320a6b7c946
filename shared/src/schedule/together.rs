//! When several schedules are first open at once.

use std::fmt;

use super::state::{Schedule, Shape};
use super::units::DAY;
use crate::text::limits;

/// Comparisons from one instant on, which share a limit on their work.
pub struct Comparison {
    now: i64,
    looks_left: usize,
}

/// The schedules change too often to be compared within the limit.
#[derive(Debug, PartialEq, Eq)]
pub struct TooFine;

impl Comparison {
    pub fn new(now: i64) -> Self {
        Self { now, looks_left: limits::SCHEDULE_LOOKS }
    }

    /// The first instant within the horizon at which all are open. Each closed one moves it on to its next opening.
    pub fn first_together(&mut self, schedules: &[&Schedule]) -> Result<Option<i64>, TooFine> {
        let horizon = self.now + limits::HORIZON_DAYS * DAY;
        let (mut instant, mut open_in_a_row) = (self.now, 0);
        for schedule in schedules.iter().cycle() {
            if open_in_a_row == schedules.len() {
                break;
            }
            self.looks_left = self.looks_left.checked_sub(looks_at(schedule)).ok_or(TooFine)?;
            if schedule.is_open(instant) {
                open_in_a_row += 1;
                continue;
            }
            match schedule.opening_after(instant) {
                Some(opening) if opening <= horizon => (instant, open_in_a_row) = (opening, 1),
                _ => return Ok(None),
            }
        }
        Ok(Some(instant))
    }
}

fn looks_at(schedule: &Schedule) -> usize {
    match &schedule.shape {
        Shape::Union { .. } => schedule.size().max(1),
        // It opens where a window closes, which is found by a search in both directions.
        Shape::Outside(inner) => 4 * looks_at(inner),
        Shape::Once { .. } | Shape::Recurring(_) | Shape::Firing { .. } => 1,
    }
}

impl fmt::Display for TooFine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "comparing the schedules over {} days takes more than the limit of {} looks at their windows; use fewer schedules, or fewer and longer windows",
            limits::HORIZON_DAYS,
            limits::spelled(limits::SCHEDULE_LOOKS)
        )
    }
}
