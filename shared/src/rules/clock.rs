//! The time, as a policy with schedules sees it.

use std::rc::Rc;

use crate::admission::Context;
use crate::contract::{Fields, Schema};
use crate::fields;
use crate::json::Json;
use crate::reading::Input;
use crate::schedule::{Calendars, Schedule, Zone, Zones, instant};

/// How the warning about `evaluateAt` begins.
pub const EVALUATE_AT_WARNING: &str = "evaluateAt replaces the clock";

/// A policy that checks another's work runs a moment after it, and an edge may lie between them.
const GRACE: i64 = 30;

#[derive(Clone)]
pub struct Clock<'a> {
    zones: Zones<'a>,
    calendars: Rc<Calendars<'a>>,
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
            zones: zone.map_or(Zones::falling_back_on(default_zone), Zones::new),
            calendars: Rc::new(Calendars::defer(settings)),
            evaluate_at: settings.get(Self::EVALUATE_AT).parsed(instant::parse_now),
        }
    }

    pub(super) fn read_schedule(&self, input: Input<'_, '_>) -> Option<Schedule> {
        self.calendars.read_schedule(input, &self.zones)
    }

    /// The settings of a policy whose schedules are optional.
    pub fn fields_in_utc(settings: Schema) -> Schema {
        settings.refine("defaultTimeZone", |zone| zone.defaults_to("UTC"))
    }

    /// A schedule that has windows, and no `action`.
    pub fn read_windows(&self, input: Input<'_, '_>) -> Option<Schedule> {
        let input = input.given()?;
        Self::refuse_action(input);
        self.read_schedule(input)
    }

    /// Notes a fault if the schedule has an `action`, and so no windows.
    pub fn refuse_action(schedule: Input<'_, '_>) {
        if let Some(action) = schedule.get("action").given() {
            action.fault("is for time-window-annotator; give duration or endCronExpression");
        }
    }

    /// A text that someone has written outside the settings: a calendar's name, or `hours`. The error goes on from it.
    pub fn calendar_or_hours(&self, text: Json<'_>) -> Result<Schedule, String> {
        self.calendars.named_or_hours(text, &self.zones)
    }

    /// A schedule that never opens.
    pub fn never(&self) -> Result<Schedule, String> {
        Ok(Schedule::never(self.zones.get("UTC")?))
    }

    pub(crate) fn calendars(&self) -> &Calendars<'a> {
        &self.calendars
    }

    /// An instant in each state that these schedules were in just before `now`, and are in no longer.
    pub fn moments_before<'s>(now: i64, schedules: impl Iterator<Item = &'s Schedule>) -> Vec<i64> {
        let mut moments = Vec::new();
        for schedule in schedules {
            let mut since = now - GRACE;
            while let Some(edge) = schedule.state(since).next_change.filter(|edge| *edge <= now) {
                if !moments.contains(&(edge - 1)) {
                    moments.push(edge - 1);
                }
                since = edge;
            }
        }
        moments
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
