//! A schedule, from its settings.

use std::rc::Rc;

use super::except::Exceptions;
use super::firings::Firings;
use super::inherited::{Inherited, read_lead};
use super::recurrence::{Ending, Recurrence};
use super::state::{Action, Schedule, Shape};
use super::zone::{Zone, Zones};
use super::{duration, expression, hours, instant};
use crate::contract::{Fields, Schema, Then, When};
use crate::fields;
use crate::json::Json;
use crate::reading::Input;

#[derive(Clone, Copy)]
enum Type {
    Time,
    Cron,
}

const TYPES: &[(&str, Type)] = &[("time", Type::Time), ("datetime", Type::Time), ("cron", Type::Cron)];
const ACTIONS: &[(&str, Action)] = &[("apply", Action::Apply), ("remove", Action::Remove)];

const COMMON: Fields = fields! {
    /// Days and times, such as `Mon-Fri 07:00-19:00 Europe/Berlin`, or a list of those.
    "hours": hours::schema(),
    /// `time` and `datetime` are the same. A schedule has one of this, `hours` and `calendar`.
    "type": Schema::choice(TYPES),
    /// An IANA name, such as Europe/Berlin.
    "timeZone": Schema::text(),
    /// Opens each window this much earlier.
    "leadTime": Schema::text(),
};

const ONCE: Fields = fields! {
    /// The start of a one-time window.
    "startAt": Schema::text(),
    /// The same as `startAt`.
    "startTime": Schema::text(),
    /// The end of a one-time window, which is not part of it.
    "finishAt": Schema::text(),
    /// The same as `finishAt`.
    "endTime": Schema::text(),
};

const CRON: Fields = fields! {
    /// When each window opens, in five fields.
    "cronExpression": Schema::text(),
    /// How long each window lasts, such as 8h.
    "duration": Schema::text(),
    /// When each window closes, in place of `duration`.
    "endCronExpression": Schema::text(),
};

const EXCEPT: Fields = fields! {
    /// Days on which no window opens, each a local date or `{from, to}`. A date with no year is for every year.
    "except": Exceptions::schema(),
};

const FIRING: Fields = fields! {
    /// Sets or removes the annotations at each firing, in place of a window.
    "action": Schema::choice(ACTIONS),
};

const OF_RULE: Fields = fields! {
    /// The name of one of the settings' `calendars`, in place of `type`.
    "calendar": Schema::text().need(When::Set, Then::UsesCalendars),
    /// Holds whenever the windows are closed.
    "outside": Schema::flag().defaults_to(false),
};

/// Reads the calendar that this field names, with a rule's own zone and lead time.
pub(super) type ReadCalendar<'r> = &'r dyn Fn(Input<'_, '_>, Option<Rc<Zone>>, i64) -> Option<Schedule>;

impl Schedule {
    /// Of a schedule that has windows.
    pub fn schema() -> Schema {
        Schema::object(&[COMMON, ONCE, CRON, EXCEPT, OF_RULE])
    }

    pub(super) fn schema_in_calendar() -> Schema {
        Schema::object(&[COMMON, ONCE, CRON, EXCEPT])
    }

    pub fn schema_with_action() -> Schema {
        Schema::object(&[COMMON, ONCE, CRON, EXCEPT, FIRING, OF_RULE])
    }

    /// Whether a schedule that has not been read means another time under another default zone.
    pub fn relies_on_default_zone(schedule: Json<'_>) -> bool {
        let is_local = |key: &&str| {
            let has_offset = |text: &str| {
                text.ends_with(['Z', 'z']) || text.get(10..).is_some_and(|time| time.contains(['+', '-']))
            };
            schedule.get(key).as_text().is_some_and(|text| !has_offset(text))
        };
        schedule.get("timeZone").is_null()
            && (!schedule.get("cronExpression").is_null() || ONCE.keys.iter().any(is_local))
    }

    /// The firings of a cron expression, as of a CronJob. Each window runs from one firing to the next.
    pub fn of_firings(expression: &str, zone: &str) -> Result<Self, String> {
        let zone = Rc::new(Zone::named(zone)?);
        let firings = Firings::new(expression::parse(expression)?, Rc::clone(&zone));
        Ok(Self { zone, shape: Shape::Firing { firings, action: Action::Apply, not_before: i64::MIN } })
    }

    /// Where there are no calendars.
    pub fn read(input: Input<'_, '_>, zones: &Zones<'_>) -> Option<Self> {
        Self::read_with(input, zones, &|name, _, _| name.fail("there are no calendars here"))
    }

    pub(super) fn read_with(
        input: Input<'_, '_>,
        zones: &Zones<'_>,
        read_calendar: ReadCalendar<'_>,
    ) -> Option<Self> {
        let input =
            input.object(&[COMMON.keys, ONCE.keys, CRON.keys, EXCEPT.keys, FIRING.keys, OF_RULE.keys])?;
        let is_outside = input.get("outside").flag() == Some(true);
        if is_outside && input.get("action").is_given() {
            input.get("outside").fault("needs windows, and an action has none");
        }
        let schedule = match input.get("calendar").given() {
            Some(name) => {
                refuse_keys(
                    input,
                    &[&["type", "hours"], ONCE.keys, CRON.keys, EXCEPT.keys, FIRING.keys],
                    "cannot be given with calendar, which takes only timeZone, leadTime and outside",
                );
                read_calendar(name, input.get("timeZone").parsed(|name| zones.get(name)), read_lead(input))?
            }
            None => Self::read_plain(input, zones, &Inherited::default())?,
        };
        Some(if is_outside { schedule.outside() } else { schedule })
    }

    pub(super) fn read_in_calendar(
        input: Input<'_, '_>,
        zones: &Zones<'_>,
        inherited: &Inherited,
    ) -> Option<Self> {
        Self::read_plain(input.object(&[COMMON.keys, ONCE.keys, CRON.keys, EXCEPT.keys])?, zones, inherited)
    }

    fn read_plain(input: Input<'_, '_>, zones: &Zones<'_>, inherited: &Inherited) -> Option<Self> {
        let inherited = inherited.and_own(input);
        if let Some(hours) = input.get("hours").given() {
            refuse_keys(
                input,
                &[&["type"], ONCE.keys, CRON.keys, FIRING.keys],
                "cannot be given with hours, which take only timeZone, except, leadTime and outside",
            );
            // With a faulty zone, go on in UTC, to find the faults in the hours.
            let zone = match input.get("timeZone").given() {
                Some(name) => name.parsed(|name| zones.get(name)).or_else(|| zones.get("UTC").ok()),
                None => zones.given_default(),
            };
            return hours::read(hours, zone, &inherited);
        }
        let given_type = input.get("type").required().choice(TYPES);
        match given_type {
            Some(Type::Cron) => refuse_keys(input, &[ONCE.keys], "belongs to a schedule of type time"),
            Some(Type::Time) => refuse_keys(
                input,
                &[CRON.keys, EXCEPT.keys, FIRING.keys],
                "belongs to a schedule of type cron",
            ),
            None => {}
        }
        // With a faulty zone, go on in the default one, to find the other faults.
        let zone = input
            .get("timeZone")
            .parsed(|name| zones.get(name))
            .or_else(|| zones.get(zones.default_name()).ok())?;
        let shape = match given_type {
            Some(Type::Cron) => read_cron(input, &zone, &inherited),
            None if input.get("cronExpression").is_given() => read_cron(input, &zone, &inherited),
            Some(Type::Time) | None => read_once(input, &zone, inherited.lead),
        };
        Some(Self { zone, shape: shape? })
    }
}

/// For the keys that belong to another form of schedule.
fn refuse_keys(input: Input<'_, '_>, groups: &[&[&'static str]], problem: &str) {
    for field in groups.iter().copied().flatten().filter_map(|key| input.get(key).given()) {
        field.fault(problem);
    }
}

fn read_once(input: Input<'_, '_>, zone: &Zone, lead: i64) -> Option<Shape> {
    let start =
        input.get_any("startAt", &["startTime"]).required().parsed(|text| instant::parse_in(text, zone));
    let finish = input.get_any("finishAt", &["endTime"]);
    let end = finish.parsed(|text| instant::parse_in(text, zone));
    let start = start?;
    if let Some(end) = end.filter(|end| *end <= start) {
        return finish.fail(format_args!(
            "{} is not after the start, {}",
            instant::format_utc(end),
            instant::format_utc(start)
        ));
    }
    Some(Shape::Once { start, end, lead })
}

fn read_cron(input: Input<'_, '_>, zone: &Rc<Zone>, inherited: &Inherited) -> Option<Shape> {
    let lead = inherited.lead;
    let pattern = input.get("cronExpression").required().parsed(expression::parse);
    let duration = input.get("duration").parsed(|text| duration::parse(text, 60));
    let end = input.get("endCronExpression").parsed(expression::parse);
    let action = input.get("action").choice(ACTIONS);
    if ["duration", "endCronExpression", "action"].iter().filter(|key| input.get(key).is_given()).count() != 1
    {
        return input.fail("a cron schedule needs exactly one of duration, endCronExpression and action");
    }
    if end.is_some() && end == pattern {
        return input
            .get("endCronExpression")
            .fail("must differ from cronExpression, or the window would never close");
    }
    if action.is_some() && lead > 0 {
        return input
            .get("leadTime")
            .fail("opens a window early, and an action has none; move cronExpression instead");
    }

    let starts = input.check(inherited.firings(pattern?, zone))?;
    if let Some(action) = action {
        return Some(Shape::Firing { firings: starts, action, not_before: i64::MIN });
    }
    let ending =
        duration.map(Ending::After).or(end.map(|end| Ending::AtFirst(Firings::new(end, Rc::clone(zone)))))?;
    Some(Shape::Recurring(Recurrence::new(starts, ending, lead)))
}
