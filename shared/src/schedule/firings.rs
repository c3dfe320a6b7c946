//! The instants at which a cron expression fires in a zone.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::except::Exceptions;
use super::pattern::Pattern;
use super::units::{DAY, Day, WallTime};
use super::zone::Zone;

/// The years 1900 to 9999.
const SEARCHED: RangeInclusive<Day> = Day(-25_567)..=Day(2_932_890);
pub const LAST_MINUTE: u32 = 24 * 60 - 1;

#[derive(Clone, Debug)]
pub struct Firings {
    pub pattern: Pattern,
    pub zone: Rc<Zone>,
    pub except: Rc<Exceptions>,
}

impl Firings {
    pub fn new(pattern: Pattern, zone: Rc<Zone>) -> Self {
        Self { pattern, zone, except: Rc::default() }
    }

    /// The local time that a firing stands for, which is earlier than the clock shows if it was skipped.
    pub fn time_of(&self, firing: i64) -> Option<WallTime> {
        self.last_local_until(self.zone.span(firing).wall_time(firing))
    }

    fn fires_on(&self, day: Day) -> Result<(), (Day, Day)> {
        self.except.around(day).map_or_else(|| self.pattern.fires_on(day), Err)
    }

    /// The first local time that the expression names, from `local` on.
    fn first_local_from(&self, local: WallTime) -> Option<WallTime> {
        let from = local.next_whole_minute().max(SEARCHED.start().at(0));
        let (mut day, mut time) = (from.day(), from.minute_of_day());
        while SEARCHED.contains(&day) {
            day = match self.fires_on(day).map(|()| self.pattern.first_time_from(time)) {
                Ok(Some(time)) => return Some(day.at(time)),
                Ok(None) => day + 1,
                Err((_, last)) => last + 1,
            };
            time = 0;
        }
        None
    }

    fn last_local_until(&self, local: WallTime) -> Option<WallTime> {
        let until = local.min(SEARCHED.end().at(0));
        let (mut day, mut time) = (until.day(), until.minute_of_day());
        while SEARCHED.contains(&day) {
            day = match self.fires_on(day).map(|()| self.pattern.last_time_until(time)) {
                Ok(Some(time)) => return Some(day.at(time)),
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
            let from = match span.wall_time(instant) {
                clock if self.pattern.is_hourly() => clock,
                _ if instant == span.start => WallTime(span.clock_before_change()),
                clock => clock.max(WallTime(span.clock_before_change())),
            };
            let firing = span.instant(self.first_local_from(from)?).max(instant);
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
            let local = self.last_local_until(span.wall_time(instant))?;
            let earliest = if self.pattern.is_hourly() {
                span.wall_time(span.start)
            } else {
                WallTime(span.clock_before_change())
            };
            if local >= earliest {
                return Some(span.instant(local).max(span.start));
            }
            instant = if instant - span.start < DAY {
                span.start - 1
            } else {
                (span.start - 1).min(span.instant(local) + 2 * DAY)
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
        let day = span.wall_time(firing).day();
        let (first, last) = match one_day {
            true => (day, day),
            false => self.except.none_around(day, (*SEARCHED.start(), *SEARCHED.end())),
        };
        (span.instant(first.at(0)).max(span.start + 1), span.instant((last + 1).at(0)).min(span.end) - 1)
    }
}
