//! Schedules and times, in words.

use std::fmt;

use chrono::{Datelike, Month};

use super::pattern::{ALL_DAYS, ALL_MONTHS, ALL_WEEKDAYS, Pattern, values};
use super::recurrence::Ending;
use super::state::{Action, Schedule, Shape, Title};
use super::units::{DAY, date_of};
use super::zone::Zone;

const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// As "Monday to Friday at 9:00 AM for 8 hours (Asia/Tokyo)".
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.in_words();
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        write!(f, "{text} ({})", self.zone.name())
    }
}

impl Title {
    fn in_words(&self) -> String {
        match self {
            Self::Calendar(name) => format!("the calendar {name}"),
            Self::Hours { text, except } => {
                let hours = format!("the hours {}", text.split_whitespace().collect::<Vec<_>>().join(" "));
                if except.is_empty() { hours } else { format!("{hours}, except {except}") }
            }
            Self::Never => "no time".to_owned(),
        }
    }
}

impl Schedule {
    fn in_words(&self) -> String {
        let (mut text, lead) = match &self.shape {
            Shape::Union { title, lead, .. } => (format!("during {}", title.in_words()), *lead),
            Shape::Outside(inner) => match inner.in_words() {
                words if words.starts_with("during") => (words.replacen("during", "outside", 1), 0),
                words => (format!("at all times but {words}"), 0),
            },
            Shape::Once { start, end, lead } => {
                let until =
                    end.map_or("on".to_owned(), |end| format!("until {}", absolute_time(end, &self.zone)));
                (format!("from {} {until}", absolute_time(*start, &self.zone)), *lead)
            }
            Shape::Recurring(recurrence) => {
                let ending = match &recurrence.ending {
                    Ending::After(seconds) | Ending::OnTheClock(seconds) => {
                        format!("for {}", duration(*seconds))
                    }
                    Ending::AtFirst(ends) => format!("until {}", ending(&ends.pattern)),
                };
                (format!("{} {ending}", firing(&recurrence.starts.pattern)), recurrence.lead)
            }
            Shape::Firing { firings, action, .. } => (
                format!(
                    "{}: {}",
                    firing(&firings.pattern),
                    if *action == Action::Apply { "apply" } else { "remove" }
                ),
                0,
            ),
        };
        if lead > 0 {
            text += &format!(", opening {} early", duration(lead));
        }
        if let Some(starts) = self.starts().filter(|starts| !starts.except.is_empty()) {
            text += &format!(", except {}", starts.except);
        }
        text
    }
}

/// As "Today at 9:00 AM". It stays the same until the next local midnight.
pub fn relative_time(instant: i64, now: i64, zone: &Zone) -> String {
    let local = zone.local(instant);
    let day = match local.div_euclid(DAY) - zone.local(now).div_euclid(DAY) {
        -1 => "Yesterday",
        0 => "Today",
        1 => "Tomorrow",
        _ => return absolute_time(instant, zone),
    };
    format!("{day} at {}", clock_at(local))
}

fn absolute_time(instant: i64, zone: &Zone) -> String {
    let local = zone.local(instant);
    let date = date_of(local.div_euclid(DAY));
    let weekday = weekday(date.weekday().num_days_from_sunday());
    format!("{weekday}, {} {}, {} at {}", month(date.month()), date.day(), date.year(), clock_at(local))
}

fn clock_at(local: i64) -> String {
    clock((local.rem_euclid(DAY) / 60) as u32)
}

fn clock(minutes: u32) -> String {
    let hour = minutes / 60;
    format!("{}:{:02} {}", (hour + 11) % 12 + 1, minutes % 60, if hour < 12 { "AM" } else { "PM" })
}

fn weekday(number: u32) -> String {
    WEEKDAYS.get(number as usize % 7).copied().unwrap_or_default().to_owned()
}

fn month(number: u32) -> String {
    Month::try_from(number as u8).map_or("", |month| month.name()).to_owned()
}

fn ordinal(number: u32) -> String {
    let suffix = match (number % 10, number / 10) {
        (1, 0 | 2 | 3) => "st",
        (2, 0 | 2) => "nd",
        (3, 0 | 2) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

fn duration(mut seconds: i64) -> String {
    let parts = [(DAY, "day"), (3600, "hour"), (60, "minute"), (1, "second")].into_iter().filter_map(
        |(size, unit)| {
            let count = seconds / size;
            seconds %= size;
            (count > 0).then(|| format!("{count} {unit}{}", if count == 1 { "" } else { "s" }))
        },
    );
    parts.collect::<Vec<_>>().join(" ")
}

/// "a, b and c".
fn listed(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// Runs of consecutive values, as first and last.
fn runs(mask: u64) -> impl Iterator<Item = (u32, u32)> {
    values(mask & !(mask << 1)).zip(values(mask & !(mask >> 1)))
}

fn spans(mask: u64, name: fn(u32) -> String) -> String {
    let words = runs(mask).flat_map(|(first, last)| match last - first {
        0 | 1 => (first..=last).map(name).collect(),
        _ => vec![format!("{} to {}", name(first), name(last))],
    });
    listed(words.collect())
}

/// `None` for every day.
fn days(pattern: &Pattern) -> Option<String> {
    // Sunday goes last, so that a weekend reads "Saturday and Sunday", unless it starts a run.
    let week = if pattern.weekdays & 0b100_0011 == 0b11 {
        pattern.weekdays
    } else {
        pattern.weekdays & !1 | (pattern.weekdays & 1) << 7
    };
    let by_weekday = (pattern.weekdays != ALL_WEEKDAYS).then(|| spans(week, weekday));
    let months = (pattern.months != ALL_MONTHS).then(|| spans(pattern.months, month));
    let dates = (pattern.days != ALL_DAYS).then(|| format!("the {}", spans(pattern.days, ordinal)));
    match (dates, by_weekday, months) {
        (None, by_weekday, None) => by_weekday,
        (None, by_weekday, Some(months)) => {
            Some(format!("{} in {months}", by_weekday.as_deref().unwrap_or("every day")))
        }
        (Some(dates), None, months) => {
            Some(format!("{dates} of {}", months.as_deref().unwrap_or("each month")))
        }
        (Some(dates), Some(by_weekday), months) => {
            Some(format!("{dates} or any {by_weekday} of {}", months.as_deref().unwrap_or("each month")))
        }
    }
}

fn times(pattern: &Pattern) -> String {
    const SPELLED_OUT: usize = 4;
    if pattern.times().nth(SPELLED_OUT).is_none() {
        return format!("at {}", listed(pattern.times().map(clock).collect()));
    }
    let step = values(pattern.minutes).nth(1).unwrap_or(60);
    let minutes = match step {
        _ if 60 % step != 0 || !values(pattern.minutes).eq((0..60).step_by(step as usize)) => {
            format!("at minute {} of each hour", spans(pattern.minutes, |minute| minute.to_string()))
        }
        1 => "every minute".to_owned(),
        60 => "every hour".to_owned(),
        _ => format!("every {step} minutes"),
    };
    if pattern.is_hourly() {
        return minutes;
    }
    let (first_minute, last_minute) =
        (pattern.minutes.trailing_zeros(), pattern.minutes.checked_ilog2().unwrap_or(0));
    let stretch = |(first, last): (u32, u32)| match (
        clock(first * 60 + first_minute),
        clock(last * 60 + last_minute),
    ) {
        (from, to) if from == to => format!("at {from}"),
        (from, to) => format!("from {from} to {to}"),
    };
    let stretches = listed(runs(pattern.hours).map(stretch).collect());
    if pattern.minutes.count_ones() == 1 && runs(pattern.hours).all(|(first, last)| first == last) {
        return format!("at {}", listed(pattern.times().map(clock).collect()));
    }
    format!("{minutes} {stretches}")
}

fn firing(pattern: &Pattern) -> String {
    let times = times(pattern);
    let separator = if times.starts_with("at") { " " } else { ", " };
    match days(pattern) {
        None if times.starts_with("every") || pattern.is_hourly() => times,
        None => format!("every day{separator}{times}"),
        Some(days) => format!("{days}{separator}{times}"),
    }
}

fn ending(pattern: &Pattern) -> String {
    match (days(pattern), pattern.times().nth(1)) {
        (None, None) => pattern.times().map(clock).collect(),
        (Some(_), None) => firing(pattern),
        (_, Some(_)) => format!("the next of: {}", firing(pattern)),
    }
}
