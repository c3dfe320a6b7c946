//! `hours`, as people write them: `Mon-Fri 07:00-19:00 Europe/Berlin; Sat 9:00-13:00`.

use std::rc::Rc;

use super::inherited::Inherited;
use super::pattern::{ALL_DAYS, ALL_WEEKDAYS, Pattern};
use super::recurrence::{Ending, Recurrence};
use super::state::{Schedule, Shape, Title};
use super::zone::{Zone, Zones};
use crate::contract::Schema;
use crate::reading::Input;
use crate::text::limits;
use crate::text::message::quote;

const RIGHT_FORM: &str = "write hours like `Mon-Fri 07:00-19:00 Europe/Berlin`, `Sat,Sun`, `2nd Tue 22:00-04:00`, `last Fri` or `day 1-3`";

const WEEKDAYS: [&str; 7] = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const ORDINALS: [&str; 5] = ["1st", "2nd", "3rd", "4th", "5th"];
const MINUTES_IN_A_DAY: u32 = 24 * 60;
/// Days 1 to 7 of a month.
const FIRST_WEEK: u64 = 0b1111_1110;

pub(super) fn schema() -> Schema {
    Schema::text().or(Schema::text().list().filled())
}

/// A text, or a list of texts. `zone` is for the spans that name none.
pub(super) fn read<'a>(
    input: Input<'a, '_>,
    zone: Option<Rc<Zone>>,
    inherited: &Inherited,
) -> Option<Schedule> {
    let read = |item: Input<'a, '_>| {
        let text = item.text()?;
        Some((text, item.check(spans_of(text, zone.as_ref(), inherited))?))
    };
    let items = if input.json.is_array() {
        input.is_within(limits::SPANS_OF_HOURS, "spans").then(|| input.filled_list(read))?
    } else {
        vec![read(input)?]
    };
    if items.is_empty() {
        return None;
    }
    let (texts, spans): (Vec<_>, Vec<_>) = items.into_iter().unzip();
    input.check(union_of(texts.join("; "), spans.into_iter().flatten().collect(), inherited))
}

/// One text, as an annotation has it.
pub(super) fn of_text(text: &str, zones: &Zones<'_>) -> Result<Schedule, String> {
    let plain = Inherited::default();
    union_of(text.to_owned(), spans_of(text, zones.given_default().as_ref(), &plain)?, &plain)
}

fn union_of(text: String, spans: Vec<Schedule>, inherited: &Inherited) -> Result<Schedule, String> {
    let zone = match spans.first() {
        Some(first) if spans.len() <= limits::SPANS_OF_HOURS => Rc::clone(&first.zone),
        _ => return Err(limits::exceeded(spans.len(), "spans", limits::SPANS_OF_HOURS)),
    };
    let title = Title::Hours { text, except: Rc::clone(&inherited.except) };
    Ok(Schedule::union(title, spans, zone, inherited.lead))
}

fn spans_of(
    text: &str,
    default_zone: Option<&Rc<Zone>>,
    inherited: &Inherited,
) -> Result<Vec<Schedule>, String> {
    if text.len() > limits::HOURS_BYTES {
        return Err(limits::exceeded(text.len(), "bytes", limits::HOURS_BYTES));
    }
    let with_right_form = |problem: String| format!("{problem}; {RIGHT_FORM}");
    let mut schedules = Vec::new();
    for span in parse(text).map_err(with_right_form)? {
        let zone = match (span.zone, default_zone) {
            (Some(name), _) => Zones::in_any_case(name).map_err(|problem| {
                with_right_form(format!("has {}, which {}", quote(name), problem.trim_end_matches('?')))
            })?,
            (None, Some(zone)) => Rc::clone(zone),
            (None, None) => {
                return Err("has no time zone; end each span with one, as in `Mon-Fri 07:00-19:00 Europe/Berlin`, or give timeZone or defaultTimeZone".to_owned());
            }
        };
        for pattern in span.starts {
            let ending = Ending::OnTheClock(i64::from(span.minutes) * 60);
            let recurrence = Recurrence::new(inherited.firings(pattern, &zone)?, ending, inherited.lead);
            schedules.push(Schedule { zone: Rc::clone(&zone), shape: Shape::Recurring(recurrence) });
        }
    }
    Ok(schedules)
}

/// Some days, from one time of day to another.
struct Span<'t> {
    /// It opens when any of these fires.
    starts: Vec<Pattern>,
    /// On the clock, up to a whole day.
    minutes: u32,
    /// As it is written, in any letter case.
    zone: Option<&'t str>,
}

fn parse(text: &str) -> Result<Vec<Span<'_>>, String> {
    let mut cursor = Cursor(text.trim_start());
    let mut spans = vec![cursor.span()?];
    while !cursor.0.is_empty() {
        if !cursor.skip(&[';', ',']) {
            return Err(cursor.expected("a semicolon before another span"));
        }
        spans.push(cursor.span()?);
    }
    Ok(spans)
}

/// What is left to read, with no space at its start.
#[derive(Clone, Copy)]
struct Cursor<'t>(&'t str);

fn weekday_named(word: &str) -> Option<u32> {
    let is_named = |name: &str| {
        name.eq_ignore_ascii_case(word) || name.get(..3).is_some_and(|short| short.eq_ignore_ascii_case(word))
    };
    WEEKDAYS.into_iter().zip(0..).find(|(name, _)| is_named(name)).map(|(_, number)| number)
}

fn is_by_weekday_alone(pattern: &Pattern) -> bool {
    pattern.days == ALL_DAYS
}

impl<'t> Cursor<'t> {
    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !belongs(c)).unwrap_or(self.0.len()));
        self.0 = rest.trim_start();
        taken
    }

    fn word(&mut self) -> &'t str {
        self.take(|c| c.is_ascii_alphanumeric() || c == ':')
    }

    fn skip(&mut self, marks: &[char]) -> bool {
        let rest = self.0.strip_prefix(marks);
        self.0 = rest.map_or(self.0, str::trim_start);
        rest.is_some()
    }

    fn dash(&mut self) -> bool {
        self.skip(&['-', '–'])
    }

    fn expected(self, wanted: &str) -> String {
        match self.0 {
            "" => format!("ends where it needs {wanted}"),
            rest => format!("has {} where it needs {wanted}", quote(rest)),
        }
    }

    /// The next word, as `read` understands it.
    fn next<T>(&mut self, wanted: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Result<T, String> {
        let before = *self;
        read(self.word()).ok_or_else(|| before.expected(wanted))
    }

    fn is_at_a_time(mut self) -> bool {
        let word = self.word();
        word.contains(':')
            || word.starts_with(|c: char| c.is_ascii_digit())
                && !ORDINALS.iter().any(|one| one.eq_ignore_ascii_case(word))
    }

    fn span(&mut self) -> Result<Span<'t>, String> {
        let days = if self.is_at_a_time() { vec![Pattern::MIDNIGHT] } else { self.list_of_days()? };
        let (start, minutes) = if self.is_at_a_time() { self.times()? } else { (0, MINUTES_IN_A_DAY) };
        let zone = self.take(|c| !c.is_whitespace() && c != ';' && c != ',');
        let at_start = |days| Pattern { hours: 1 << (start / 60), minutes: 1 << (start % 60), ..days };
        Ok(Span {
            starts: days.into_iter().map(at_start).collect(),
            minutes,
            zone: (!zone.is_empty()).then_some(zone),
        })
    }

    fn list_of_days(&mut self) -> Result<Vec<Pattern>, String> {
        let mut all: Vec<Pattern> = Vec::new();
        loop {
            let days = self.days()?;
            match all.first_mut().filter(|first| is_by_weekday_alone(first) && is_by_weekday_alone(&days)) {
                Some(first) => first.weekdays |= days.weekdays,
                None => all.push(days),
            }
            if !self.skip(&[',']) {
                return Ok(all);
            }
        }
    }

    fn days(&mut self) -> Result<Pattern, String> {
        let before = *self;
        let word = self.word();
        let is = |keyword: &str| keyword.eq_ignore_ascii_case(word);
        if let Some(first) = weekday_named(word) {
            let last = if self.dash() { self.weekday()? } else { first };
            let run = (1_u64 << ((last + 7 - first) % 7 + 1)) - 1;
            let weekdays = (run << first | run << first >> 7) & ALL_WEEKDAYS;
            Ok(Pattern { weekdays, ..Pattern::MIDNIGHT })
        } else if let Some(week) = ORDINALS.into_iter().position(is) {
            Ok(Pattern {
                days: FIRST_WEEK << (7 * week) & ALL_DAYS,
                weekdays: 1 << self.weekday()?,
                ..Pattern::MIDNIGHT
            })
        } else if is("last") {
            let (days, weekdays) = self.next("a weekday, or `day`", |word| match weekday_named(word) {
                Some(weekday) => Some((FIRST_WEEK, 1 << weekday)),
                None => word.eq_ignore_ascii_case("day").then_some((0b10, ALL_WEEKDAYS)),
            })?;
            Ok(Pattern { days, weekdays, is_from_month_end: true, ..Pattern::MIDNIGHT })
        } else if is("day") {
            let first = self.date(1)?;
            let last = if self.dash() { self.date(first)? } else { first };
            Ok(Pattern { days: (2 << last) - (1 << first), ..Pattern::MIDNIGHT })
        } else if is("daily") {
            Ok(Pattern::MIDNIGHT)
        } else {
            Err(before.expected("days or times"))
        }
    }

    fn weekday(&mut self) -> Result<u32, String> {
        self.next("a weekday", weekday_named)
    }

    fn date(&mut self, earliest: u32) -> Result<u32, String> {
        let wanted = format!("a day of the month from {earliest} to 31");
        self.next(&wanted, |word| word.parse().ok().filter(|date| (earliest..=31).contains(date)))
    }

    /// The minute of the day at which it starts, and how many it lasts.
    fn times(&mut self) -> Result<(u32, u32), String> {
        let start = self.next("a time from 00:00 to 23:59", |word| {
            time_of_day(word).filter(|time| *time < MINUTES_IN_A_DAY)
        })?;
        if !self.dash() {
            return Err(self.expected("a dash, and the time at which it ends"));
        }
        match self.next("a time from 00:00 to 24:00", time_of_day)? {
            end if end == start => {
                Err("starts and ends at the same time; for a whole day, leave the times out".to_owned())
            }
            end if end > start => Ok((start, end - start)),
            end => Ok((start, end + MINUTES_IN_A_DAY - start)),
        }
    }
}

/// In minutes, up to 24:00.
fn time_of_day(word: &str) -> Option<u32> {
    let (hour, minute) =
        word.split_once(':').filter(|(hour, minute)| hour.len() <= 2 && minute.len() == 2)?;
    let minute = minute.parse().ok().filter(|minute: &u32| *minute < 60)?;
    Some(hour.parse::<u32>().ok()? * 60 + minute).filter(|time| *time <= MINUTES_IN_A_DAY)
}
