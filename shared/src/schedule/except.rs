//! `except`: the local days on which nothing starts.

use std::fmt;

use chrono::{Datelike, NaiveDate};

use super::instant::{format_date, parse_date};
use super::pattern::{self, LEAP_YEAR, Pattern};
use super::units::Day;
use crate::contract::{Fields, Schema};
use crate::fields;
use crate::reading::Input;
use crate::text::message::some_of;

const RANGE: Fields = fields! {
    "from": Schema::text().required(),
    "to": Schema::text().required(),
};

#[derive(Clone, Debug, Default)]
pub struct Exceptions {
    /// First and last days, sorted and apart.
    dated: Vec<(Day, Day)>,
    /// For each month, bit `n` stands for its day `n` in every year.
    yearly: [u64; 12],
}

#[derive(Clone, Copy)]
enum Date {
    Dated(Day),
    /// In [`LEAP_YEAR`].
    Yearly(NaiveDate),
}

fn read_date(input: Input<'_, '_>) -> Option<Date> {
    input.parsed(|text| {
        let yearly = || parse_date(&format!("{LEAP_YEAR}-{text}")).map(|day| Date::Yearly(Day(day).date()));
        let date = parse_date(text).map(|day| Date::Dated(Day(day))).or_else(|_| yearly());
        date.map_err(|_| "is not a date, such as 2026-12-25, or 12-25 for every year")
    })
}

fn days_of_month(month: u32) -> u64 {
    let length = NaiveDate::from_ymd_opt(LEAP_YEAR, month, 1).map_or(0, |first| first.num_days_in_month());
    ((1 << length) - 1) << 1
}

impl Exceptions {
    pub fn schema() -> Schema {
        Schema::text().or(Schema::object(&[RANGE])).list()
    }

    /// These, and those of a list.
    pub fn and_read(&self, list: Input<'_, '_>) -> Self {
        let mut all = self.clone();
        list.list(|item| all.add(item));
        all.dated.sort_unstable();
        all.dated.dedup_by(|later, earlier| {
            let joins = later.0 <= earlier.1 + 1;
            if joins {
                earlier.1 = earlier.1.max(later.1);
            }
            joins
        });
        all
    }

    fn add(&mut self, item: Input<'_, '_>) -> Option<()> {
        let range = if item.json.is_object() {
            let item = item.object(&[RANGE.keys])?;
            let from = read_date(item.get("from").required());
            from.zip(read_date(item.get("to").required()))?
        } else {
            read_date(item).map(|date| (date, date))?
        };
        match range {
            (Date::Dated(from), Date::Dated(to)) if from > to => {
                return item.get("to").fail(format_args!(
                    "{} is before from, {}",
                    format_date(to.0),
                    format_date(from.0)
                ));
            }
            (Date::Dated(from), Date::Dated(to)) => self.dated.push((from, to)),
            (Date::Yearly(from), Date::Yearly(to)) => self.add_yearly(from, to),
            _ => return item.fail("needs a year in both from and to, or in neither"),
        }
        Some(())
    }

    /// A range that ends before it begins goes over New Year.
    fn add_yearly(&mut self, from: NaiveDate, to: NaiveDate) {
        for (days, month) in self.yearly.iter_mut().zip(1..) {
            let from_on =
                if month == from.month() { u64::MAX << from.day() } else { all_if(month > from.month()) };
            let up_to = if month == to.month() { (2 << to.day()) - 1 } else { all_if(month < to.month()) };
            *days |= days_of_month(month) & if from <= to { from_on & up_to } else { from_on | up_to };
        }
    }

    pub fn is_empty(&self) -> bool {
        self.dated.is_empty() && !self.has_yearly()
    }

    fn has_yearly(&self) -> bool {
        self.yearly != [0; 12]
    }

    /// The last of those that have a year.
    pub fn last_dated(&self) -> Option<Day> {
        self.dated.last().map(|(_, last)| *last)
    }

    /// Whether the yearly ones leave the pattern a day on which it can fire.
    pub fn leave_a_day_of(&self, pattern: &Pattern) -> bool {
        let mut months = self.yearly.iter().zip(1..);
        !self.has_yearly()
            || months.any(|(excepted, month)| pattern.dates_in(month, days_of_month(month)) & !excepted != 0)
    }

    /// The run of days in this day's month that the yearly exceptions treat as they do this one.
    fn yearly_run(&self, day: Day) -> (bool, (Day, Day)) {
        let date = day.date();
        let today = date.day();
        let excepted = self.yearly.get(date.month0() as usize).copied().unwrap_or_default();
        let is_excepted = pattern::has(excepted, today);
        let others = if is_excepted { !excepted } else { excepted };
        let first = pattern::last_until(others, today).map_or(1, |other| other + 1);
        let last = pattern::first_from(others, today).map_or(u32::MAX, |other| other - 1);
        let last = last.min(date.num_days_in_month().into());
        (is_excepted, (day - (today - first), day + (last - today)))
    }

    /// The first and last of a run of excepted days, if this is one of them.
    pub fn around(&self, day: Day) -> Option<(Day, Day)> {
        let next = self.dated.get(self.dated.partition_point(|(_, last)| *last < day));
        if let Some(run) = next.filter(|(first, _)| *first <= day) {
            return Some(*run);
        }
        let (is_excepted, run) = self.has_yearly().then(|| self.yearly_run(day))?;
        is_excepted.then_some(run)
    }

    /// For a day that is not excepted: a run of such days around it, within these.
    pub fn none_around(&self, day: Day, within: (Day, Day)) -> (Day, Day) {
        let (first, last) = if self.has_yearly() { self.yearly_run(day).1 } else { within };
        let (before, after) = self.dated.split_at(self.dated.partition_point(|(_, last)| *last < day));
        (
            before.last().map_or(first, |(_, end)| first.max(*end + 1)),
            after.first().map_or(last, |(start, _)| last.min(*start - 1)),
        )
    }

    /// Runs of days within one year, as their first and last.
    fn yearly_ranges(&self) -> Vec<(NaiveDate, NaiveDate)> {
        let months = self.yearly.iter().zip(1..);
        let dates = months.flat_map(|(days, month)| {
            pattern::values(*days).filter_map(move |day| NaiveDate::from_ymd_opt(LEAP_YEAR, month, day))
        });
        let mut ranges: Vec<(NaiveDate, NaiveDate)> = Vec::new();
        for date in dates {
            match ranges.last_mut() {
                Some((_, last)) if last.succ_opt() == Some(date) => *last = date,
                _ => ranges.push((date, date)),
            }
        }
        ranges
    }
}

fn all_if(condition: bool) -> u64 {
    if condition { u64::MAX } else { 0 }
}

impl fmt::Display for Exceptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each_year = |date: NaiveDate| format!("{:02}-{:02}", date.month(), date.day());
        let yearly =
            self.yearly_ranges().into_iter().map(|(first, last)| (each_year(first), each_year(last)));
        let dated = self.dated.iter().map(|(first, last)| (format_date(first.0), format_date(last.0)));
        let ranges: Vec<_> = yearly.chain(dated).collect();
        f.write_str(&some_of(&ranges, ", ", |(first, last)| {
            if first == last { first.clone() } else { format!("{first} to {last}") }
        }))
    }
}
