//! Reads iCalendar files, within limits.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::NaiveDate;
use icalendar::parser::{Component, read_calendar_simple, unfold};
use wherewhen_shared::text::message::quote;

use crate::input::documents::decode;

/// Of all the files together.
const MOST_BYTES: u64 = 4 << 20;
/// The parser goes into each component by recursion. An alarm in an event in a calendar is at 3.
const DEEPEST: usize = 16;

pub struct CalendarFile {
    pub name: String,
    /// With its long lines joined.
    text: String,
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<CalendarFile>> {
    let mut room = MOST_BYTES;
    let mut files = Vec::new();
    for path in paths {
        let is_standard_input = path.as_os_str() == "-";
        let name = if is_standard_input { "standard input".to_owned() } else { path.display().to_string() };
        let from: Box<dyn Read> = if is_standard_input {
            Box::new(std::io::stdin())
        } else {
            Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?)
        };
        let mut bytes = Vec::new();
        from.take(room + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
        room = room.checked_sub(bytes.len() as u64).with_context(|| {
            format!(
                "with {name}, the calendars are over the limit of {} MiB; export fewer years",
                MOST_BYTES >> 20
            )
        })?;
        let text = unfold(&decode(bytes).with_context(|| name.clone())?);
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        // For each line the parser looks for a CRLF first, and without one would search all the rest.
        files.push(CalendarFile { name, text: lines.flat_map(|line| [line, "\r\n"]).collect() });
    }
    Ok(files)
}

impl CalendarFile {
    /// It takes no parsing, so a file with too many is refused at once.
    pub fn count_events(&self) -> usize {
        self.text.lines().filter(|line| line.eq_ignore_ascii_case("BEGIN:VEVENT")).count()
    }

    /// Its VCALENDAR components. Files that were joined with `cat` have several.
    pub fn calendars(&self) -> Result<Vec<Component<'_>>> {
        let mut calendars = Vec::new();
        for text in self.outermost().with_context(|| format!("{} is not an iCalendar file", self.name))? {
            calendars.extend(read_calendar_simple(text).map_err(|error| {
                let line = error.input.lines().next().unwrap_or_default();
                anyhow!("{} is not valid iCalendar, at {}", self.name, quote(line))
            })?);
        }
        Ok(calendars)
    }

    /// The text of each outermost component, once the nesting is known to be sound and shallow.
    fn outermost(&self) -> Result<Vec<&str>> {
        let mut open = Vec::new();
        let mut texts = Vec::new();
        let mut start = 0;
        let mut end = 0;
        for line in self.text.split_inclusive('\n') {
            end += line.len();
            let line = line.trim_end();
            ensure!(
                !open.is_empty() || line.eq_ignore_ascii_case("BEGIN:VCALENDAR"),
                "it has {} where it needs BEGIN:VCALENDAR",
                quote(line)
            );
            let (key, value) =
                line.split_once(':').with_context(|| format!("{} has no colon", quote(line)))?;
            if key.eq_ignore_ascii_case("BEGIN") {
                ensure!(!value.contains(':'), "{} does not name a component", quote(line));
                ensure!(open.len() < DEEPEST, "it is nested deeper than the limit of {DEEPEST} levels");
                open.push(value);
            } else if key.eq_ignore_ascii_case("END") {
                ensure!(open.pop() == Some(value), "{} ends a component that is not open", quote(line));
            }
            if open.is_empty() {
                texts.extend(self.text.get(start..end));
                start = end;
            }
        }
        ensure!(open.is_empty(), "it ends before END:VCALENDAR");
        ensure!(!texts.is_empty(), "it is empty");
        Ok(texts)
    }
}

pub fn values<'c>(component: &'c Component<'_>, name: &'c str) -> impl Iterator<Item = &'c str> {
    let named =
        component.properties.iter().filter(move |property| property.name.as_str().eq_ignore_ascii_case(name));
    named.map(|property| property.val.as_str().trim())
}

pub fn value<'c>(component: &'c Component<'_>, name: &'c str) -> Option<&'c str> {
    values(component, name).next()
}

/// The day of a date, or of a date with a time.
pub fn date(text: &str) -> Result<NaiveDate> {
    let digits = text.split('T').next().filter(|digits| digits.len() == 8);
    let date = digits.and_then(|digits| NaiveDate::parse_from_str(digits, "%Y%m%d").ok());
    date.with_context(|| format!("{} is not a date such as 20271225", quote(text)))
}
