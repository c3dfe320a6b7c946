//! A week's minutes as spans of `hours`.

use std::collections::BTreeMap;
use std::ops::Range;

use super::week::{MINUTES_IN_A_DAY, Week};

const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

pub struct Span {
    /// On which it starts.
    days: [bool; 7],
    /// From the start of that day.
    minutes: Range<usize>,
}

/// The fewest spans for a week that is neither empty nor full.
pub fn spans(week: &Week) -> Vec<Span> {
    let by_day = grouped(week.stretches().flat_map(cut_at_midnight));
    let overnight = grouped(week.stretches().flat_map(|stretch| {
        if stretch.len() < MINUTES_IN_A_DAY { vec![stretch] } else { cut_at_midnight(stretch) }
    }));
    if overnight.len() < by_day.len() { overnight } else { by_day }
}

fn cut_at_midnight(stretch: Range<usize>) -> Vec<Range<usize>> {
    let days = stretch.start / MINUTES_IN_A_DAY..stretch.end.div_ceil(MINUTES_IN_A_DAY);
    let midnights = days.map(|day| day * MINUTES_IN_A_DAY);
    midnights
        .map(|midnight| stretch.start.max(midnight)..stretch.end.min(midnight + MINUTES_IN_A_DAY))
        .collect()
}

/// Stretches at the same time of day make one span.
fn grouped(stretches: impl Iterator<Item = Range<usize>>) -> Vec<Span> {
    let mut days_by_time: BTreeMap<_, [bool; 7]> = BTreeMap::new();
    for stretch in stretches {
        let start = stretch.start % MINUTES_IN_A_DAY;
        let days = days_by_time.entry((start, start + stretch.len())).or_default();
        if let Some(day) = days.get_mut(stretch.start / MINUTES_IN_A_DAY % 7) {
            *day = true;
        }
    }
    let mut spans: Vec<_> =
        days_by_time.into_iter().map(|((start, end), days)| Span { days, minutes: start..end }).collect();
    spans.sort_by_key(|span| span.days.iter().position(|is_on| *is_on));
    spans
}

impl Span {
    pub fn passes_midnight(&self) -> bool {
        self.minutes.end > MINUTES_IN_A_DAY
    }

    /// As `Mon-Fri 08:00-20:00 Europe/Rome`.
    pub fn text(&self, zone: &str) -> String {
        let clock = |minute: usize| format!("{:02}:{:02}", minute / 60, minute % 60);
        let Range { start, end } = self.minutes;
        let times = if self.minutes.len() == MINUTES_IN_A_DAY {
            String::new()
        } else if self.passes_midnight() {
            format!(" {}-{}", clock(start), clock(end - MINUTES_IN_A_DAY))
        } else {
            format!(" {}-{}", clock(start), clock(end))
        };
        format!("{}{times} {zone}", self.days_text())
    }

    fn days_text(&self) -> String {
        if self.days == [true; 7] {
            return "daily".to_owned();
        }
        let days: Vec<_> = DAYS.into_iter().zip(self.days).collect();
        let text = |run: &[(&str, bool)]| match run {
            [(only, true)] => Some((*only).to_owned()),
            [(first, true), .., (last, _)] => Some(format!("{first}-{last}")),
            _ => None,
        };
        days.chunk_by(|one, next| one.1 == next.1).filter_map(text).collect::<Vec<_>>().join(",")
    }
}
