//! The time, as a policy with schedules sees it.

use crate::admission::Context;
use crate::contract::{Fields, Schema};
use crate::fields;
use crate::reading::Input;
use crate::schedule::{Calendars, Schedule, Zone, Zones, instant};

/// How the warning about `evaluateAt` begins.
pub const EVALUATE_AT_WARNING: &str = "evaluateAt replaces the clock";

pub struct Clock<'a> {
    zones: Zones<'a>,
    calendars: Calendars<'a>,
    evaluate_at: Option<i64>,
}

impl<'a> Clock<'a> {
    /// The setting that replaces the clock, which is the only way to tell a module the time.
    pub const EVALUATE_AT: &'static str = "evaluateAt";

    pub const FIELDS: Fields = fields! {
        /// The IANA zone of schedules that name none.
        "defaultTimeZone": Schema::text(),
        /// An RFC 3339 time in place of the clock, for tests.
        "evaluateAt": Schema::text(),
    };

    pub fn read(settings: Input<'a, '_>, default_zone: &'static str) -> Self {
        let zone = settings
            .get("defaultTimeZone")
            .parsed(|name| if Zones::exists(name) { Ok(name) } else { Zone::named(name).map(|_| name) });
        Self {
            zones: Zones::new(zone.unwrap_or(default_zone)),
            calendars: Calendars::defer(settings),
            evaluate_at: settings.get(Self::EVALUATE_AT).parsed(instant::parse_now),
        }
    }

    pub(super) fn read_schedule(&self, input: Input<'_, '_>) -> Option<Schedule> {
        self.calendars.read_schedule(input, &self.zones)
    }

    /// In Unix seconds.
    pub fn now(&self, context: &Context<'_>) -> i64 {
        self.evaluate_at.unwrap_or(context.now)
    }

    pub fn notice(&self) -> Option<String> {
        self.evaluate_at.map(|at| {
            format!("{EVALUATE_AT_WARNING} with {}; remove it outside tests", instant::format_utc(at))
        })
    }
}
