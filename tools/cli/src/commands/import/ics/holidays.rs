//! Events as the entries of `except`.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, Months, NaiveDate};
use serde_json::{Value, json};

use super::event::Event;

/// How far a yearly event that `except` cannot say is written out.
const YEARS_AHEAD: i32 = 10;

pub struct Holidays {
    today: NaiveDate,
    /// First and last days, as `12-24`.
    yearly: BTreeSet<[String; 2]>,
    dated: BTreeSet<[NaiveDate; 2]>,
}

pub enum Listed {
    InFull,
    UpTo { year: i32 },
    AllPast,
}

impl Holidays {
    pub fn starting(today: NaiveDate) -> Self {
        Self { today, yearly: BTreeSet::new(), dated: BTreeSet::new() }
    }

    pub fn add(&mut self, event: &Event) -> Listed {
        let days_from =
            |start: NaiveDate| [start, start.checked_add_days(Days::new(event.days - 1)).unwrap_or(start)];
        let today = self.today;
        let is_to_come = |start: &NaiveDate| matches!(days_from(*start), [_, last] if last >= today);
        let mut starts = event.added.clone();
        let mut listed = Listed::InFull;
        match &event.recurrence {
            None => starts.extend([event.start]),
            Some(rule) if rule.is_same_date_forever() && holds_every_year(event, is_to_come) => {
                self.yearly
                    .insert(days_from(event.start).map(|day| format!("{:02}-{:02}", day.month(), day.day())));
            }
            Some(rule) => {
                let year = today.year() + YEARS_AHEAD;
                let mut all = rule.starts().peekable();
                starts.extend(std::iter::from_fn(|| all.next_if(|start| start.year() <= year)));
                if all.peek().is_some() {
                    listed = Listed::UpTo { year };
                } else if !starts.iter().any(is_to_come) {
                    listed = Listed::AllPast;
                }
            }
        }
        if event.recurrence.is_none() && !starts.iter().any(is_to_come) {
            listed = Listed::AllPast;
        }
        self.dated.extend(starts.difference(&event.removed).copied().filter(is_to_come).map(days_from));
        listed
    }

    pub fn entries(&self) -> Vec<Value> {
        let dated = self.dated.iter().map(|days| days.map(|day| day.to_string()));
        let entry = |[from, to]: [String; 2]| {
            if from == to { json!(from) } else { json!({ "from": from, "to": to }) }
        };
        self.yearly.iter().cloned().chain(dated).map(entry).collect()
    }
}

/// Whether a date with no year says the same as an event that is on the same date for ever.
fn holds_every_year(event: &Event, is_to_come: impl Fn(&NaiveDate) -> bool) -> bool {
    let year_before = event.start.checked_sub_months(Months::new(12));
    let is_not_begun = year_before.is_some_and(|start| is_to_come(&start));
    // It would end on another date in a leap year.
    let mut all_but_last = event.start.iter_days().zip(1..event.days);
    let passes_february = all_but_last.any(|(day, _)| day.month() == 2 && day.day() >= 28);
    !is_not_begun && !passes_february && !event.removed.iter().any(is_to_come)
}
