//! What a policy's rules do over a span of time.

use std::collections::BTreeSet;
use std::ops::Range;

use wherewhen_shared::admission::Timing;
use wherewhen_shared::schedule::{DAY, Window, Zone};

pub struct Row {
    pub rule: Timing,
    pub windows: Vec<Window>,
    /// Of an `action` rule, which has no windows.
    pub firings: Vec<i64>,
    /// The first firing that `except` drops on each day.
    pub skipped: Vec<i64>,
}

/// A time in which the same rules are open, and at least one is.
pub struct Stretch {
    pub time: Range<i64>,
    pub rows: Vec<usize>,
}

pub struct Timeline {
    pub policy: String,
    pub rows: Vec<Row>,
    pub stretches: Vec<Stretch>,
}

impl Row {
    fn new(rule: Timing, span: Range<i64>) -> Self {
        let (mut windows, mut firings, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        let schedule = &rule.schedule;
        if rule.is_suspended {
            return Self { rule, windows, firings, skipped };
        }
        let mut next = Some(span.start);
        while let Some(instant) = next.filter(|instant| *instant < span.end) {
            let state = schedule.state(instant);
            match state.window {
                Some(window) if schedule.action().is_some() => {
                    firings.extend(window.start.filter(|firing| span.contains(firing)))
                }
                window => windows.extend(window),
            }
            next = state.next_change;
        }
        skipped = schedule.skipped(span.start, span.end);
        Self { rule, windows, firings, skipped }
    }

    /// In the rule's own zone, as its `except` is.
    pub fn local_day(&self, instant: i64) -> i64 {
        self.rule.schedule.zone().local(instant).div_euclid(DAY)
    }
}

impl Timeline {
    pub fn new(policy: &str, rules: Vec<Timing>, span: Range<i64>) -> Self {
        let rows: Vec<_> = rules.into_iter().map(|rule| Row::new(rule, span.clone())).collect();
        let clipped = |edge: Option<i64>, endless: i64| edge.unwrap_or(endless).clamp(span.start, span.end);
        let mut edges: Vec<_> = (rows.iter().enumerate())
            .flat_map(|(position, row)| row.windows.iter().map(move |window| (position, window)))
            .flat_map(|(row, window)| {
                [(clipped(window.start, span.start), true, row), (clipped(window.end, span.end), false, row)]
            })
            .collect();
        edges.sort_unstable();

        let (mut stretches, mut open, mut since) = (Vec::new(), BTreeSet::new(), span.start);
        for (instant, opens, row) in edges {
            if instant > since && !open.is_empty() {
                stretches.push(Stretch { time: since..instant, rows: open.iter().copied().collect() });
            }
            since = instant;
            if opens {
                open.insert(row);
            } else {
                open.remove(&row);
            }
        }
        Self { policy: policy.to_owned(), rows, stretches }
    }

    pub fn stretches_in(&self, time: Range<i64>) -> impl Iterator<Item = &Stretch> {
        let first = self.stretches.partition_point(|stretch| stretch.time.end <= time.start);
        self.stretches.iter().skip(first).take_while(move |stretch| stretch.time.start < time.end)
    }
}

pub struct ClockChange {
    pub zone: &'static str,
    pub at: i64,
    /// What the clock read when it was changed, as if it were UTC.
    pub clock: i64,
    /// In seconds; negative if the clocks go back.
    pub shift: i64,
}

pub fn clock_changes(zone: &'static str, span: Range<i64>) -> Vec<ClockChange> {
    let Ok(rules) = Zone::named(zone) else { return Vec::new() };
    let spans = std::iter::successors(Some(rules.span(span.start)), |last| {
        (last.end < span.end).then(|| rules.span(last.end))
    });
    let changes = spans.filter(|next| span.contains(&next.start) && next.offset != next.previous_offset);
    changes
        .map(|next| ClockChange {
            zone,
            at: next.start,
            clock: next.clock_before_change(),
            shift: next.offset - next.previous_offset,
        })
        .collect()
}
