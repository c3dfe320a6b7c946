//! The local days and times of day that a cron expression names. No zone is involved here.

use chrono::{Datelike, NaiveDate};

use super::units::Day;

pub const ALL_HOURS: u64 = (1 << 24) - 1;
pub const ALL_DAYS: u64 = ((1 << 31) - 1) << 1;
pub const ALL_MONTHS: u64 = ((1 << 12) - 1) << 1;
pub const ALL_WEEKDAYS: u64 = (1 << 7) - 1;
/// It has every month and day that there is.
pub const LEAP_YEAR: i32 = 2024;

/// Bit `n` of a mask stands for the value `n`. Sunday is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub minutes: u64,
    pub hours: u64,
    pub days: u64,
    pub months: u64,
    pub weekdays: u64,
    /// Both day fields are restricted, so a day need match only one.
    pub either_day: bool,
    /// `days` counts back from the end of the month, whose last day is 1. It is then the last few days.
    pub is_from_month_end: bool,
}

pub fn values(mask: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::successors(first_from(mask, 0), move |value| first_from(mask, value + 1))
}

pub fn has(mask: u64, value: u32) -> bool {
    mask >> value & 1 == 1
}

pub fn first_from(mask: u64, value: u32) -> Option<u32> {
    Some(mask >> value).filter(|rest| *rest != 0).map(|rest| value + rest.trailing_zeros())
}

pub fn last_until(mask: u64, value: u32) -> Option<u32> {
    (mask & (u64::MAX >> (63 - value))).checked_ilog2()
}

impl Pattern {
    pub const MIDNIGHT: Self = Self {
        minutes: 1,
        hours: 1,
        days: ALL_DAYS,
        months: ALL_MONTHS,
        weekdays: ALL_WEEKDAYS,
        either_day: false,
        is_from_month_end: false,
    };

    /// So that patterns which fire on the same days are equal.
    pub fn normalised(self) -> Self {
        if self.either_day && (self.days == ALL_DAYS || self.weekdays == ALL_WEEKDAYS) {
            return Self { days: ALL_DAYS, weekdays: ALL_WEEKDAYS, either_day: false, ..self };
        }
        self
    }

    pub fn ever_fires(&self) -> bool {
        let first_day = self.days.trailing_zeros();
        self.either_day
            || values(self.months).any(|month| NaiveDate::from_ymd_opt(LEAP_YEAR, month, first_day).is_some())
    }

    /// Those of a month's days on which it fires in some year.
    pub fn dates_in(&self, month: u32, days: u64) -> u64 {
        match (has(self.months, month), self.either_day, self.is_from_month_end) {
            (false, ..) => 0,
            (true, true, _) => days,
            (true, false, false) => days & self.days,
            (true, false, true) => days & !(days >> self.days.count_ones()),
        }
    }

    pub fn is_daily(&self) -> bool {
        (self.days, self.months, self.weekdays) == (ALL_DAYS, ALL_MONTHS, ALL_WEEKDAYS)
    }

    /// Such a schedule follows the clock as it runs, through skipped and repeated hours.
    pub fn is_hourly(&self) -> bool {
        self.hours == ALL_HOURS
    }

    /// `Ok` if it fires on this day. Otherwise the first and last of a run of days around it on which it does not.
    pub fn fires_on(&self, day: Day) -> Result<(), (Day, Day)> {
        if self.is_daily() {
            return Ok(());
        }
        let date = day.date();
        let around = |back: u32, forward: u32| Err((day - back, day + forward));
        let (today, month_length) = (date.day(), u32::from(date.num_days_in_month()));
        let by_date = has(self.days, if self.is_from_month_end { month_length + 1 - today } else { today });
        let by_weekday = has(self.weekdays, date.weekday().num_days_from_sunday());
        match (has(self.months, date.month()), self.either_day) {
            (false, _) => around(today - 1, month_length - today),
            (true, false) if !by_date && self.is_from_month_end => {
                around(today - 1, month_length - self.days.count_ones() - today)
            }
            (true, false) if !by_date => {
                let next = first_from(self.days, today).unwrap_or(u32::MAX).min(month_length + 1);
                around(today - last_until(self.days, today).unwrap_or(0) - 1, next - today - 1)
            }
            (true, either) if by_weekday || either && by_date => Ok(()),
            _ => around(0, 0),
        }
    }

    /// Times of day are in minutes.
    pub fn first_time_from(&self, time: u32) -> Option<u32> {
        let (hour, minute) = (time / 60, time % 60);
        if has(self.hours, hour)
            && let Some(minute) = first_from(self.minutes, minute)
        {
            return Some(hour * 60 + minute);
        }
        Some(first_from(self.hours, hour + 1)? * 60 + first_from(self.minutes, 0)?)
    }

    pub fn last_time_until(&self, time: u32) -> Option<u32> {
        let (hour, minute) = (time / 60, time % 60);
        if has(self.hours, hour)
            && let Some(minute) = last_until(self.minutes, minute)
        {
            return Some(hour * 60 + minute);
        }
        Some(last_until(self.hours, hour.checked_sub(1)?)? * 60 + last_until(self.minutes, 59)?)
    }

    pub fn times(&self) -> impl Iterator<Item = u32> + Clone {
        values(self.hours).flat_map(|hour| values(self.minutes).map(move |minute| hour * 60 + minute))
    }
}
