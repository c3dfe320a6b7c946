//! A yearly RRULE: on one date, or on a weekday such as the fourth Thursday of November.

use anyhow::{Context, Result, bail, ensure};
use chrono::{Datelike, NaiveDate, Weekday};
use wherewhen_shared::text::message::quote;

use super::file::date;

const WEEKDAYS: [(&str, Weekday); 7] = [
    ("MO", Weekday::Mon),
    ("TU", Weekday::Tue),
    ("WE", Weekday::Wed),
    ("TH", Weekday::Thu),
    ("FR", Weekday::Fri),
    ("SA", Weekday::Sat),
    ("SU", Weekday::Sun),
];

pub struct Yearly {
    start: NaiveDate,
    month: u32,
    day: Day,
    interval: usize,
    count: Option<usize>,
    until: Option<NaiveDate>,
}

#[derive(Clone, Copy, PartialEq)]
enum Day {
    OfMonth(u32),
    /// A negative position counts from the month's end.
    Weekday {
        position: i8,
        weekday: Weekday,
    },
}

impl Yearly {
    pub fn parse(rule: &str, start: NaiveDate) -> Result<Self> {
        Self::read(&rule.to_uppercase(), start).with_context(|| format!("its RRULE, {}", quote(rule)))
    }

    fn read(rule: &str, start: NaiveDate) -> Result<Self> {
        let parts: Vec<_> = rule.split(';').filter_map(|part| part.split_once('=')).collect();
        let part = |name: &str| parts.iter().find(|(key, _)| *key == name).map(|(_, value)| *value);
        let number = |name: &str| {
            let read = |text: &str| text.parse::<u16>().ok().filter(|number| *number > 0);
            part(name)
                .map(|text| read(text).with_context(|| format!("{name} is not one number from 1 up")))
                .transpose()
        };
        ensure!(
            part("FREQ") == Some("YEARLY"),
            "only yearly events can be holidays; --hours gives the weekly days"
        );
        let known =
            ["FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYMONTH", "BYMONTHDAY", "BYDAY", "BYSETPOS"];
        if let Some((key, _)) = parts.iter().find(|(key, _)| !known.contains(key)) {
            bail!("{} is not supported", quote(key));
        }
        let month = number("BYMONTH")?.map(u32::from);
        let day = match (month, part("BYDAY"), number("BYMONTHDAY")?, part("BYSETPOS")) {
            (_, None, None, None) => Some(Day::OfMonth(start.day())),
            (Some(_), None, Some(day), None) => Some(Day::OfMonth(day.into())),
            (Some(_), Some(weekday), None, position) => {
                nth_weekday(&format!("{}{weekday}", position.unwrap_or("")))
            }
            _ => None,
        };
        Ok(Self {
            start,
            month: month.unwrap_or(start.month()),
            day: day.context("only one date, or one weekday of one month, is supported")?,
            interval: number("INTERVAL")?.map_or(1, usize::from),
            count: number("COUNT")?.map(usize::from),
            until: part("UNTIL").map(date).transpose()?,
        })
    }

    /// Whether it is on its first date in every year from then on.
    pub fn is_same_date_forever(&self) -> bool {
        let is_same_date = self.month == self.start.month() && self.day == Day::OfMonth(self.start.day());
        is_same_date && self.interval == 1 && self.count.is_none() && self.until.is_none()
    }

    /// In order, from the first.
    pub fn starts(&self) -> impl Iterator<Item = NaiveDate> {
        const LAST_YEAR: i32 = 9999;
        let years = (self.start.year()..=LAST_YEAR).step_by(self.interval);
        let later = years.filter_map(|year| self.in_year(year)).filter(|day| *day > self.start);
        let all = std::iter::once(self.start).chain(later).take(self.count.unwrap_or(usize::MAX));
        all.take_while(|day| self.until.is_none_or(|until| *day <= until))
    }

    fn in_year(&self, year: i32) -> Option<NaiveDate> {
        match self.day {
            Day::OfMonth(day) => NaiveDate::from_ymd_opt(year, self.month, day),
            Day::Weekday { position, weekday } => {
                let mut days = (1..=5)
                    .filter_map(|n| NaiveDate::from_weekday_of_month_opt(year, self.month, weekday, n));
                let skipped = usize::from(position.unsigned_abs()).checked_sub(1)?;
                if position > 0 { days.nth(skipped) } else { days.nth_back(skipped) }
            }
        }
    }
}

/// As `4TH` or `-1MO`.
fn nth_weekday(text: &str) -> Option<Day> {
    WEEKDAYS.iter().find_map(|(name, weekday)| {
        let position: i8 = text.strip_suffix(name)?.parse().ok()?;
        (1..=5).contains(&position.unsigned_abs()).then_some(Day::Weekday { position, weekday: *weekday })
    })
}
