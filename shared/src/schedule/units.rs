//! The units of time. A bare `i64` is an instant in Unix seconds, or a length of time in seconds.

use std::ops::{Add, Sub};

use chrono::NaiveDate;

pub const DAY: i64 = 86_400;

/// `day` counts from 1970-01-01.
pub fn date_of(day: i64) -> NaiveDate {
    i32::try_from(day).ok().and_then(NaiveDate::from_epoch_days).unwrap_or_default()
}

/// `[start, end)`. `None` is endless in that direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub start: Option<i64>,
    pub end: Option<i64>,
}

/// A local date, counted from 1970-01-01.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Day(pub i64);

/// What a local clock reads, in seconds as if it were UTC. It is an instant only with an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WallTime(pub i64);

impl Day {
    pub fn date(self) -> NaiveDate {
        date_of(self.0)
    }

    pub fn at(self, minute_of_day: u32) -> WallTime {
        WallTime(self.0 * DAY + i64::from(minute_of_day) * 60)
    }
}

impl Add<u32> for Day {
    type Output = Self;

    fn add(self, days: u32) -> Self {
        Self(self.0 + i64::from(days))
    }
}

impl Sub<u32> for Day {
    type Output = Self;

    fn sub(self, days: u32) -> Self {
        Self(self.0 - i64::from(days))
    }
}

impl WallTime {
    pub fn day(self) -> Day {
        Day(self.0.div_euclid(DAY))
    }

    pub fn minute_of_day(self) -> u32 {
        (self.0.rem_euclid(DAY) / 60) as u32
    }

    /// Itself, if it is a whole minute.
    pub fn next_whole_minute(self) -> Self {
        Self((self.0 + 59).div_euclid(60) * 60)
    }
}
