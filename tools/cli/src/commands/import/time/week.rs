//! A set of minutes of the week, on a local clock. Minute 0 is Monday at 00:00.

use std::ops::Range;

pub const MINUTES_IN_A_DAY: usize = 24 * 60;
pub const MINUTES_IN_A_WEEK: usize = 7 * MINUTES_IN_A_DAY;

/// Its ranges are within the week, sorted, and apart.
#[derive(Clone, PartialEq, Eq)]
pub struct Week(Vec<Range<usize>>);

impl Week {
    /// These minutes of the day, on each of these days from 0 to 6. What lies past midnight is dropped.
    pub fn of(days: impl Iterator<Item = usize>, times: &[Range<usize>]) -> Self {
        let on_day = |day| {
            let midnight = day * MINUTES_IN_A_DAY;
            times.iter().map(move |time| midnight + time.start..midnight + time.end.min(MINUTES_IN_A_DAY))
        };
        Self::covering(days.flat_map(on_day))
    }

    /// A range may go on into the next week, or lie in it.
    fn covering(ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let wrap = |range: Range<usize>| {
            let start = range.start % MINUTES_IN_A_WEEK;
            let end = start + range.len().min(MINUTES_IN_A_WEEK);
            [start..end.min(MINUTES_IN_A_WEEK), 0..end.saturating_sub(MINUTES_IN_A_WEEK)]
        };
        let mut ranges: Vec<_> = ranges.flat_map(wrap).filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, earlier| {
            let joins = later.start <= earlier.end;
            if joins {
                earlier.end = earlier.end.max(later.end);
            }
            joins
        });
        Self(ranges)
    }

    /// The minutes at which the latest event was one of `on`, which wins a tie, and not one of `off`.
    pub fn since(on: &Self, off: &Self) -> Self {
        let ends = off.without(on).0;
        let in_next_week = ends.first().map_or(usize::MAX, |first| first.start + MINUTES_IN_A_WEEK);
        let until_next_end = |range: &Range<usize>| {
            let next = ends.get(ends.partition_point(|end| end.start < range.end));
            range.start..next.map_or(in_next_week, |end| end.start)
        };
        Self::covering(on.0.iter().map(until_next_end))
    }

    /// The minutes after which the next event is one of `on`, which wins a tie, and not one of `off`.
    pub fn before(on: &Self, off: &Self) -> Self {
        let up_to_event = Self::since(&on.reversed(), &off.reversed()).reversed();
        // An event at the start of a minute is already past during that minute.
        let earlier = |minute| minute + MINUTES_IN_A_WEEK - 1;
        Self::covering(up_to_event.0.iter().map(|range| earlier(range.start)..earlier(range.end)))
    }

    fn reversed(&self) -> Self {
        Self::covering(
            self.0.iter().map(|range| MINUTES_IN_A_WEEK - range.end..MINUTES_IN_A_WEEK - range.start),
        )
    }

    fn has(&self, minute: usize) -> bool {
        let minute = minute % MINUTES_IN_A_WEEK;
        self.0
            .get(self.0.partition_point(|range| range.end <= minute))
            .is_some_and(|range| range.contains(&minute))
    }

    pub fn changes_at(&self, minute: usize) -> bool {
        self.has(minute) != self.has(minute + MINUTES_IN_A_WEEK - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.first().is_some_and(|range| range.len() == MINUTES_IN_A_WEEK)
    }

    pub fn complement(&self) -> Self {
        let starts = std::iter::once(0).chain(self.0.iter().map(|range| range.end));
        let ends = self.0.iter().map(|range| range.start).chain([MINUTES_IN_A_WEEK]);
        Self::covering(starts.zip(ends).map(|(start, end)| start..end))
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::covering(self.0.iter().chain(&other.0).cloned())
    }

    fn without(&self, other: &Self) -> Self {
        self.complement().union(other).complement()
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.without(other) != *self
    }

    /// Each unbroken stretch. The last may end in the next week.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut stretches = self.0.clone();
        if let [first, .., last] = stretches.as_mut_slice()
            && first.start == 0
            && last.end == MINUTES_IN_A_WEEK
        {
            last.end += first.end;
            stretches.remove(0);
        }
        stretches.into_iter()
    }
}
