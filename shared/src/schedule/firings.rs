//! The instants at which a cron expression fires in a zone.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::DAY;
use super::pattern::Pattern;
use super::zone::Zone;

/// The years 1900 to 9999, as days.
const SEARCHED: RangeInclusive<i64> = -25_567..=2_932_890;
pub const LAST_MINUTE: u32 = 24 * 60 - 1;

#[derive(Clone, Debug)]
pub struct Firings {
    pub pattern: Pattern,
    pub zone: Rc<Zone>,
    /// First and last local days, sorted and apart.
    pub except: Vec<(i64, i64)>,
}

impl Firings {
    pub fn new(pattern: Pattern, zone: Rc<Zone>, mut except: Vec<(i64, i64)>) -> Self {
        except.sort_unstable();
        except.dedup_by(|later, earlier| {
            let joins = later.0 <= earlier.1 + 1;
            if joins {
                earlier.1 = earlier.1.max(later.1);
            }
            joins
        });
        Self { pattern, zone, except }
    }

    pub fn exception_on(&self, day: i64) -> Option<(i64, i64)> {
        self.except
            .get(self.except.partition_point(|(_, last)| *last < day))
            .copied()
            .filter(|(first, _)| *first <= day)
    }

    fn fires_on(&self, day: i64) -> Result<(), (i64, i64)> {
        self.exception_on(day).map_or_else(|| self.pattern.fires_on(day), Err)
    }

    /// The first local time that the expression names, from `local` on.
    fn first_local_from(&self, local: i64) -> Option<i64> {
        let minute = (local + 59).div_euclid(60).max(SEARCHED.start() * 1440);
        let (mut day, mut time) = (minute.div_euclid(1440), minute.rem_euclid(1440) as u32);
        while SEARCHED.contains(&day) {
            day = match self.fires_on(day).map(|()| self.pattern.first_time_from(time)) {
                Ok(Some(time)) => return Some(day * DAY + i64::from(time) * 60),
                Ok(None) => day + 1,
                Err((_, last)) => last + 1,
            };
            time = 0;
        }
        None
    }

    fn last_local_until(&self, local: i64) -> Option<i64> {
        let minute = local.div_euclid(60).min(SEARCHED.end() * 1440);
        let (mut day, mut time) = (minute.div_euclid(1440), minute.rem_euclid(1440) as u32);
        while SEARCHED.contains(&day) {
            day = match self.fires_on(day).map(|()| self.pattern.last_time_until(time)) {
                Ok(Some(time)) => return Some(day * DAY + i64::from(time) * 60),
                Ok(None) => day - 1,
                Err((first, _)) => first - 1,
            };
            time = LAST_MINUTE;
        }
        None
    }

    /// The first firing at or after `instant`. Unless the pattern is hourly, a skipped time fires
    /// when the gap ends, and a repeated time fires the first time only.
    pub fn first_from(&self, mut instant: i64) -> Option<i64> {
        loop {
            let span = self.zone.span(instant);
            let from = match instant + span.offset {
                clock if self.pattern.is_hourly() => clock,
                _ if instant == span.start => span.clock_before_change(),
                clock => clock.max(span.clock_before_change()),
            };
            let firing = (self.first_local_from(from)? - span.offset).max(instant);
            if firing < span.end {
                return Some(firing);
            }
            // A clock change nearby may repeat times that were just passed over; a far one cannot.
            instant = if span.end - instant < DAY { span.end } else { span.end.max(firing - 2 * DAY) };
        }
    }

    /// The last firing at or before `instant`.
    pub fn last_until(&self, mut instant: i64) -> Option<i64> {
        loop {
            let span = self.zone.span(instant);
            let local = self.last_local_until(instant + span.offset)?;
            let earliest =
                if self.pattern.is_hourly() { span.start + span.offset } else { span.clock_before_change() };
            if local >= earliest {
                return Some((local - span.offset).max(span.start));
            }
            instant = if instant - span.start < DAY {
                span.start - 1
            } else {
                (span.start - 1).min(local - span.offset + 2 * DAY)
            };
        }
    }

    /// The first and last instants around a firing with the same offset, on its local date or else
    /// on the dates between two exceptions. The instant of a clock change stands alone: what fires
    /// then may belong to the day before.
    pub fn stretch_around(&self, firing: i64, one_day: bool) -> (i64, i64) {
        let span = self.zone.span(firing);
        if firing == span.start {
            return (firing, firing);
        }
        let day = (firing + span.offset).div_euclid(DAY);
        let (before, after) = self.except.split_at(self.except.partition_point(|(_, last)| *last < day));
        let (first, last) = match one_day {
            true => (day, day),
            false => (
                before.last().map_or(*SEARCHED.start(), |(_, last)| last + 1),
                after.first().map_or(*SEARCHED.end(), |(first, _)| first - 1),
            ),
        };
        ((first * DAY - span.offset).max(span.start + 1), ((last + 1) * DAY - span.offset).min(span.end) - 1)
    }
}
