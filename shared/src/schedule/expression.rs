//! Kubernetes' five-field cron syntax, translated for the `cron` crate.
//!
//! The crate wants seconds, counts Sunday as 1, ANDs the day fields, and knows no `MON/2`. So each
//! item reaches it as a range of numbers, and only its sets of values are kept.

use std::str::FromStr;

use cron::TimeUnitSpec;

use super::pattern::Pattern;
use crate::text::message::quote;

struct Field {
    title: &'static str,
    first: u32,
    /// Where `*` and `5/2` stop.
    last: u32,
    names: &'static [&'static str],
}

const MINUTE: Field = Field { title: "minute", first: 0, last: 59, names: &[] };
const HOUR: Field = Field { title: "hour", first: 0, last: 23, names: &[] };
const DAY: Field = Field { title: "day of the month", first: 1, last: 31, names: &[] };
const MONTH: Field = Field {
    title: "month",
    first: 1,
    last: 12,
    names: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
const WEEKDAY: Field = Field {
    title: "day of the week",
    first: 0,
    last: 6,
    names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
};

const SHORTHANDS: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

/// `low-high/step`.
#[derive(Clone, Copy)]
struct Item {
    low: u32,
    high: u32,
    step: u32,
    is_unrestricted: bool,
}

pub fn parse(text: &str) -> Result<Pattern, String> {
    let fields: Vec<_> = expand_shorthand(text.trim())?.split_ascii_whitespace().collect();
    let [minute, hour, day, month, weekday] = fields.as_slice() else {
        let hint = if fields.len() == 6 {
            "six fields, and a seconds field is not supported".to_owned()
        } else {
            format!("{} fields", fields.len())
        };
        return Err(format!("has {hint}; give five: minute, hour, day of the month, month, day of the week"));
    };
    let [minutes, hours, days, months, weekdays] =
        [MINUTE.items(minute), HOUR.items(hour), DAY.items(day), MONTH.items(month), WEEKDAY.items(weekday)];
    let [minutes, hours, days, months, weekdays] = [minutes?, hours?, days?, months?, weekdays?];

    // Sunday may be 7, which no range of the crate's can reach, so weekdays go as single days.
    let week = weekdays.iter().flat_map(|item| (item.low..=item.high).step_by(item.step as usize));
    let week: Vec<_> = week.map(|day| (day % 7 + 1).to_string()).collect();
    let translated = format!(
        "0 {} {} {} {} {}",
        ranges(&minutes),
        ranges(&hours),
        ranges(&days),
        ranges(&months),
        week.join(",")
    );
    let schedule = cron::Schedule::from_str(&translated).map_err(|_| "is not a cron expression")?;

    let is_restricted = |items: &[Item]| !items.iter().any(|item| item.is_unrestricted);
    let pattern = Pattern {
        minutes: mask(schedule.minutes()),
        hours: mask(schedule.hours()),
        days: mask(schedule.days_of_month()),
        months: mask(schedule.months()),
        weekdays: mask(schedule.days_of_week()) >> 1,
        either_day: is_restricted(&days) && is_restricted(&weekdays),
        is_from_month_end: false,
    };
    if pattern.ever_fires() {
        Ok(pattern.normalised())
    } else {
        Err("never fires: none of its months has such a day".to_owned())
    }
}

/// Whether a valid cron line fires on the days that match either of its two day fields.
pub fn restricts_both_days(text: &str) -> bool {
    parse(text).is_ok_and(|pattern| pattern.either_day)
}

fn expand_shorthand(text: &str) -> Result<&str, String> {
    if text.starts_with("TZ=") || text.starts_with("CRON_TZ=") {
        return Err("has a TZ= prefix; give the zone in timeZone".to_owned());
    }
    if text.starts_with("@every") {
        return Err("uses @every, which has no fixed times; write a step, such as */15 * * * *".to_owned());
    }
    match SHORTHANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        Some((_, expanded)) => Ok(expanded),
        None if text.starts_with('@') => {
            Err(format!("is not one of {}", SHORTHANDS.map(|(name, _)| name).join(", ")))
        }
        None => Ok(text),
    }
}

fn ranges(items: &[Item]) -> String {
    let range = |item: &Item| match *item {
        Item { is_unrestricted: true, .. } => "*".to_owned(),
        // The crate refuses a step that is wider than its field.
        Item { low, high, step, .. } if step > high - low => low.to_string(),
        Item { low, high, step, .. } => format!("{low}-{high}/{step}"),
    };
    items.iter().map(range).collect::<Vec<_>>().join(",")
}

fn mask(values: &impl TimeUnitSpec) -> u64 {
    values.iter().fold(0, |mask, value| mask | 1 << value)
}

impl Field {
    fn items(&self, text: &str) -> Result<Vec<Item>, String> {
        text.split(',')
            .map(|item| {
                self.item(item)
                    .map_err(|problem| format!("has {} as its {}: {problem}", quote(item), self.title))
            })
            .collect()
    }

    fn item(&self, text: &str) -> Result<Item, String> {
        if text.contains('#') || self.is_last(text) {
            return Err("cron has no # or L here; write the schedule as hours, such as `hours: 2nd Tue 22:00-04:00`, `last Fri` or `last day`".to_owned());
        }
        let (range, step) = text.split_once('/').map_or((text, None), |(range, step)| (range, Some(step)));
        let step = step
            .map(|step| number(step).filter(|step| *step > 0).ok_or("a step is a whole number of at least 1"))
            .transpose()?;
        let is_star = matches!(range, "*" | "?");
        let (low, high) = match range.split_once('-') {
            _ if is_star => (self.first, self.last),
            Some((low, high)) => match (self.value(low)?, self.value(high)?) {
                // As in FRI-SUN.
                (low @ 1.., 0) if high.eq_ignore_ascii_case("sun") => (low, 7),
                both => both,
            },
            None => {
                self.value(range).map(|low| (low, if step.is_some() { self.last.max(low) } else { low }))?
            }
        };
        if low > high {
            return Err("a range must not run backwards; write two ranges".to_owned());
        }
        let step = step.unwrap_or(1);
        Ok(Item { low, high, step, is_unrestricted: is_star && step == 1 })
    }

    /// As `L`, `5L` or `FRIL`.
    fn is_last(&self, text: &str) -> bool {
        text.strip_suffix(['L', 'l']).is_some_and(|rest| rest.is_empty() || self.value(rest).is_ok())
    }

    fn value(&self, text: &str) -> Result<u32, String> {
        let highest = if self.title == WEEKDAY.title { 7 } else { self.last };
        let named = self
            .names
            .iter()
            .zip(self.first..)
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
            .map(|(_, value)| value);
        named.or(number(text)).filter(|value| (self.first..=highest).contains(value)).ok_or_else(|| {
            let names =
                self.names.get(1).map(|name| format!(", or a name such as {name}")).unwrap_or_default();
            format!("give a number from {} to {highest}{names}", self.first)
        })
    }
}

fn number(text: &str) -> Option<u32> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}
