//! Times and values, for people and for JSON.

use std::io::Write;

use anyhow::Result;
use chrono::Datelike;
use serde::{Serialize, Serializer};
use serde_json::Value;
use wherewhen_shared::schedule::instant::{format_date, format_utc};
use wherewhen_shared::schedule::{DAY, Zone, date_of};
use wherewhen_shared::text::message::clip;

use crate::args::Format;
use crate::input::documents::to_yaml;
use crate::objects::difference::Difference;

/// Unix seconds, which JSON has as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format_utc(self.0))
    }
}

impl Time {
    /// As `Wed 2027-03-24`.
    pub fn day(self, zone: &Zone) -> String {
        let day = zone.local(self.0).div_euclid(DAY);
        format!("{} {}", date_of(day).weekday(), format_date(day))
    }

    /// As `Wed 2027-03-24 17:00`.
    pub fn local(self, zone: &Zone) -> String {
        let minute = zone.local(self.0).rem_euclid(DAY) / 60;
        format!("{} {:02}:{:02}", self.day(zone), minute / 60, minute % 60)
    }

    /// As `Wed 2027-03-24 17:00 Europe/Berlin, in 7h`.
    pub fn seen_from(self, now: i64, zone: &Zone) -> String {
        let minutes = self.0.abs_diff(now).div_ceil(60);
        let parts = [(minutes / 1440, "d"), (minutes / 60 % 24, "h"), (minutes % 60, "m")];
        let leading =
            parts.iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
        let distance = match leading.map(|(count, unit)| format!("{count}{unit}")).collect::<String>() {
            span if span.is_empty() => "now".to_owned(),
            span if self.0 > now => format!("in {span}"),
            span => format!("{span} ago"),
        };
        format!("{} {}, {distance}", self.local(zone), zone.name())
    }
}

pub fn shown(value: &Value) -> String {
    match value {
        Value::Null => "unset".to_owned(),
        Value::String(text) if !text.is_empty() => clip(text).into_owned(),
        other => clip(&other.to_string()).into_owned(),
    }
}

/// As `minReplicas 3 -> 20`.
pub fn differences(all: &[Difference]) -> String {
    let one = |Difference { field, from, to }: &Difference| {
        let brief = ["spec.template.spec.", "spec.", "metadata.annotations."]
            .iter()
            .find_map(|prefix| field.strip_prefix(prefix));
        format!("{} {} -> {}", clip(brief.unwrap_or(field)), shown(from), shown(to))
    };
    all.iter().map(one).collect::<Vec<_>>().join(", ")
}

/// The forms of a result that are for scripts.
#[derive(Clone, Copy)]
pub enum Data {
    Json,
    Yaml,
}

impl Data {
    pub fn asked_for(format: Format) -> Option<Self> {
        match format {
            Format::Json => Some(Self::Json),
            Format::Yaml => Some(Self::Yaml),
            Format::Text | Format::Csv => None,
        }
    }

    pub fn write(self, out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
        match self {
            Self::Json => {
                serde_json::to_writer_pretty(&mut *out, value)?;
                Ok(writeln!(out)?)
            }
            Self::Yaml => Ok(write!(out, "{}", to_yaml(&serde_json::to_value(value)?)?)?),
        }
    }
}
