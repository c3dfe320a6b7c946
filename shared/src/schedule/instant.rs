//! Instants and dates as text. Time is counted in whole Unix seconds throughout.

use chrono::{DateTime, Datelike, FixedOffset, SecondsFormat, Timelike};

use super::units::{DAY, date_of};
use super::zone::{Local, Zone};

fn rfc3339(text: &str) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_rfc3339(text).ok()
}

/// A boundary within a second is reached at the next whole one, so a due time is never early.
fn rounded_up(time: DateTime<FixedOffset>) -> i64 {
    const END_OF_YEAR_9999: i64 = 253_402_300_799;
    (time.timestamp() + i64::from(time.nanosecond() > 0)).min(END_OF_YEAR_9999)
}

const NOT_RFC3339: &str = "is not an RFC 3339 time, such as 2026-01-05T09:00:00Z";

/// A reading of the clock.
pub fn parse_now(text: &str) -> Result<i64, &'static str> {
    rfc3339(text).map(|time| time.timestamp()).ok_or(NOT_RFC3339)
}

/// An instant at which something changes.
pub fn parse_boundary(text: &str) -> Result<i64, &'static str> {
    rfc3339(text).map(rounded_up).ok_or(NOT_RFC3339)
}

/// RFC 3339, where the offset, the seconds or the whole time of day may be left out.
pub fn parse_in(text: &str, zone: &Zone) -> Result<i64, String> {
    let completed = match text.split_at_checked("2026-01-05 09:00".len()) {
        Some((to_minutes, rest)) if !rest.starts_with(':') => format!("{to_minutes}:00{rest}"),
        Some(_) => text.to_owned(),
        None => format!("{text}T00:00:00"),
    };
    if let Some(time) = rfc3339(&completed) {
        return Ok(rounded_up(time));
    }
    let local = rfc3339(&(completed + "Z"))
        .ok_or("is not a time; write one like 2026-01-05T09:00:00Z or 2026-01-05 09:00")?;
    match zone.resolve(rounded_up(local)) {
        Local::Once(instant) => Ok(instant),
        Local::Skipped => Err(format!(
            "does not exist in {}, where the clocks skip it; pick another time, or add an offset",
            zone.name()
        )),
        Local::Repeated => {
            Err(format!("is ambiguous in {}, where the clocks repeat it; add an offset", zone.name()))
        }
    }
}

/// Days since 1970-01-01.
pub fn parse_date(text: &str) -> Result<i64, &'static str> {
    const MIDNIGHT: &str = "T00:00:00Z";
    // Some YAML tools turn an unquoted date into that instant.
    let date = text.strip_suffix(MIDNIGHT).unwrap_or(text);
    rfc3339(&format!("{date}{MIDNIGHT}"))
        .map(|time| time.timestamp().div_euclid(DAY))
        .ok_or("is not a date, such as 2026-12-25")
}

/// As `2026-01-05T09:00:00Z`.
pub fn format_utc(instant: i64) -> String {
    DateTime::from_timestamp(instant, 0).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true)
}

pub fn format_date(day: i64) -> String {
    let date = date_of(day);
    format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day())
}
