//! Named unions of windows, which rules share.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::except::Exceptions;
use super::hours;
use super::inherited::Inherited;
use super::state::{Schedule, Title};
use super::zone::{Zone, Zones};
use crate::contract::{Fields, Schema};
use crate::fields;
use crate::json::Json;
use crate::reading::{Deferred, Faults, Input, Reading};
use crate::text::message::{did_you_mean, names, quote};
use crate::text::{self, limits};

const CALENDAR: Fields = fields! {
    /// A label value, unique in its list.
    "name": Schema::text().required(),
    /// An IANA name, such as Europe/Berlin. It is required if a window has no `hours`.
    "timeZone": Schema::text(),
    /// Days and times, such as `Mon-Fri 07:00-19:00`, or a list of those. A calendar has either this or `windows`.
    "hours": hours::schema(),
    /// Schedules with windows. The calendar is open while any is.
    "windows": Schedule::schema_in_calendar().list().filled().at_most(limits::CALENDAR_WINDOWS),
    /// Days on which no recurring window opens, each a local date or `{from, to}`. A date with no year is for every year.
    "except": Exceptions::schema(),
};

/// The settings' `calendars`. A request reads only those that its rules name.
pub struct Calendars<'a> {
    written: Deferred<'a>,
    settings: Json<'a>,
    /// By name, other zone and lead time. Thousands of rules may share one.
    in_use: RefCell<BTreeMap<(String, String, i64), Schedule>>,
    windows_in_use: Cell<usize>,
}

impl<'a> Calendars<'a> {
    pub fn schema() -> Schema {
        Schema::object(&[CALENDAR]).list().at_most(limits::CALENDARS)
    }

    pub fn defer(settings: Input<'a, '_>) -> Self {
        Self {
            written: settings.get("calendars").defer(),
            settings: settings.json,
            in_use: RefCell::default(),
            windows_in_use: Cell::new(0),
        }
    }

    /// Notes the faults of every calendar.
    pub fn check(settings: Input<'a, '_>) {
        let input = settings.get("calendars");
        if input.is_within(limits::CALENDARS, "calendars") {
            input.list(|calendar| read(calendar, None, 0, settings.json));
            let named = input
                .json
                .items()
                .zip(input.items())
                .filter_map(|(json, calendar)| Some((json.get("name").as_text()?, calendar.get("name"))));
            Input::unique(named, "is not unique: an earlier calendar has this name");
        }
    }

    /// Each calendar that has holidays with a year, with the last of them, in days from 1970.
    pub fn last_holidays(settings: Json<'a>) -> impl Iterator<Item = (Json<'a>, i64)> {
        settings.get("calendars").items().filter_map(move |calendar| {
            let last = |except: Input<'_, '_>| Some(Exceptions::default().and_read(except).last_dated()?.0);
            Some((calendar, Reading::strict(settings).of(calendar.get("except"), last).ok()?))
        })
    }

    /// Reads a rule's schedule, which may name one of these.
    pub fn read_schedule(&self, input: Input<'_, '_>, zones: &Zones<'_>) -> Option<Schedule> {
        Schedule::read_with(input, zones, &|name, zone, lead| self.read_named(name, zone, lead))
    }

    /// The calendar of this name, as it stands.
    pub fn named(&self, name: Json<'_>) -> Result<Schedule, Faults> {
        Reading::strict(name).of(name, |name| self.read_named(name, None, 0))
    }

    /// The calendar of this name, or else the hours that the text gives.
    pub(crate) fn named_or_hours(&self, written: Json<'_>, zones: &Zones<'_>) -> Result<Schedule, String> {
        let text = written.str_or_empty();
        let written_names = || self.written.json.items().map(|calendar| calendar.get("name"));
        if let Some(name) = written_names().find(|name| name.as_text() == Some(text.trim())) {
            return self.named(name).map_err(|faults| faults.to_string());
        }
        hours::of_text(text, zones).map_err(|problem| {
            match names(written_names().filter_map(Json::as_text)) {
                known if known.is_empty() => problem,
                known => format!("{problem}; or name one of the calendars: {known}"),
            }
        })
    }

    /// An unknown or faulty calendar is never an empty one, whose outside would be always.
    fn read_named(&self, place: Input<'_, '_>, zone: Option<Rc<Zone>>, lead: i64) -> Option<Schedule> {
        let (name, all) = (place.text()?, || self.written.json.items());
        let key =
            (name.to_owned(), zone.as_ref().map(|zone| zone.name().to_owned()).unwrap_or_default(), lead);
        if let Some(known) = self.in_use.borrow().get(&key) {
            return Some(known.clone());
        }
        let Some(calendar) = all().find(|calendar| calendar.get("name").as_text() == Some(name)) else {
            let known: Vec<_> = all().filter_map(|calendar| calendar.get("name").as_text()).collect();
            let hint = match did_you_mean(name, &known) {
                _ if known.is_empty() => "; the settings have no calendars".to_owned(),
                hint if hint.is_empty() => {
                    format!("; the settings have {}", names(known.iter().map(|name| quote(name))))
                }
                hint => hint,
            };
            return place.fail(format_args!("there is no calendar {}{hint}", quote(name)));
        };
        let schedule = Reading::strict(calendar).of(calendar, |input| read(input, zone, lead, self.settings));
        let schedule = place.check(
            schedule.map_err(|faults| format!("the calendar {} cannot be used: {faults}", quote(name))),
        )?;
        let windows = self.windows_in_use.get() + schedule.size();
        if windows > limits::CALENDAR_WINDOWS_IN_USE {
            return place.fail(format_args!(
                "is over the limit of {} calendar windows in use; a calendar counts again for each timeZone and leadTime, so use fewer of those",
                limits::spelled(limits::CALENDAR_WINDOWS_IN_USE)
            ));
        }
        self.windows_in_use.set(windows);
        self.in_use.borrow_mut().insert(key, schedule.clone());
        Some(schedule)
    }
}

fn has_only_hours(windows: Json<'_>) -> bool {
    windows.items().next().is_some() && windows.items().all(|window| !window.get("hours").is_null())
}

fn read(
    input: Input<'_, '_>,
    other_zone: Option<Rc<Zone>>,
    lead: i64,
    settings: Json<'_>,
) -> Option<Schedule> {
    let input = input.object(&[CALENDAR.keys])?;
    let name = input.get("name").required().name(text::names::list_item);
    let zone = other_zone.or(input.get("timeZone").parsed(|name| Zones::new(name).get(name)));
    let inherited = Inherited { lead, except: Rc::new(Exceptions::default().and_read(input.get("except"))) };
    let windows = input.get("windows");
    let (parts, zone) = match input.get("hours").given() {
        Some(hours) => {
            if windows.is_given() {
                windows.fault("cannot be given with hours; add a window that has the hours");
            }
            let default_zone = || Zones::new(settings.get("defaultTimeZone").as_text()?).given_default();
            let hours = hours::read(hours, zone.or_else(default_zone), &inherited)?;
            let zone = Rc::clone(&hours.zone);
            (vec![hours], zone)
        }
        // Hours can have a zone of their own.
        None if !input.get("timeZone").is_given() && has_only_hours(windows.json) => {
            let default = zone.as_ref().map(|zone| zone.name()).or(settings.get("defaultTimeZone").as_text());
            let zones = default.map_or(Zones::falling_back_on("UTC"), Zones::new);
            windows.is_within(limits::CALENDAR_WINDOWS, "windows").then_some(())?;
            let parts = windows.filled_list(|window| Schedule::read_in_calendar(window, &zones, &inherited));
            let zone = Rc::clone(&parts.first()?.zone);
            (parts, zone)
        }
        None => {
            input.get("timeZone").required();
            let zones = Zones::new(zone.as_ref().map_or("UTC", |zone| zone.name()));
            windows.required().is_within(limits::CALENDAR_WINDOWS, "windows").then_some(())?;
            (windows.filled_list(|window| Schedule::read_in_calendar(window, &zones, &inherited)), zone?)
        }
    };
    Some(Schedule::union(Title::Calendar(name?.to_owned()), parts, zone, lead))
}
