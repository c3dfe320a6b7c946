//! The all-day events of iCalendar files, as the holidays of a calendar.

mod event;
mod file;
mod holidays;
mod yearly;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use icalendar::parser::Component;
use serde_json::json;
use serde_saphyr::FlowMap;
use wherewhen_shared::schedule::{DAY, Zone, date_of};
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::{clip, quote};

use super::findings::Findings;
use super::print;
use super::rules::{Calendar, Rule, Settings};
use crate::args::import::IcsArgs;
use crate::clock;
use event::Event;
use file::{CalendarFile, value};
use holidays::{Holidays, Listed};

const MOST_EVENTS: usize = 5_000;
/// The settings must fit into one object.
const MOST_HOLIDAYS: usize = 10_000;

pub(super) fn import(args: &IcsArgs, findings: &mut Findings) -> Result<String> {
    let files = file::read_all(&args.files)?;
    let count = files.iter().map(CalendarFile::count_events).sum();
    ensure!(count <= MOST_EVENTS, limits::exceeded(count, "events", MOST_EVENTS));
    let mut calendars = Vec::new();
    for file in &files {
        calendars.extend(file.calendars()?);
    }
    let components = calendars.iter().flat_map(|calendar| &calendar.components);
    let events: Vec<_> =
        components.filter(|component| component.name.as_str().eq_ignore_ascii_case("VEVENT")).collect();
    ensure!(!events.is_empty(), "the files hold no event");

    // It may still be yesterday in the calendar's zone.
    let yesterday = date_of(args.at.unwrap_or_else(clock::now).div_euclid(DAY) - 1);
    let holidays = holidays(&events, yesterday, findings).entries();
    ensure!(holidays.len() <= MOST_HOLIDAYS, limits::exceeded(holidays.len(), "holidays", MOST_HOLIDAYS));
    if args.hours.is_none() {
        findings.note("the calendar is open all day, except on its holidays; --hours gives it working hours");
    }
    let mut settings = Settings::default();
    settings.calendars.push(Calendar {
        name: args.name.clone(),
        time_zone: args.zone,
        hours: args.hours.clone().unwrap_or_else(|| "daily".to_owned()),
        except: holidays.into_iter().map(FlowMap).collect(),
    });
    // Hours that name their own zone pass as they are.
    if args.zone.is_none() && settings.check().is_err() {
        let zone = assumed_zone(&calendars, findings);
        settings.calendars.iter_mut().for_each(|calendar| calendar.time_zone = Some(zone));
    }
    if !args.sleep.is_empty() {
        let schedule = json!({ "calendar": args.name, "outside": true });
        let namespaces = args.sleep.iter().cloned().collect();
        settings.rules.push(Rule::sleep(&format!("outside-{}", args.name), namespaces, schedule));
    }
    print::settings(settings, args.output)
}

fn holidays(events: &[&Component<'_>], today: NaiveDate, findings: &mut Findings) -> Holidays {
    let replaced = replaced_starts(events);
    let mut holidays = Holidays::starting(today);
    let mut past = 0;
    for component in events {
        if value(component, "STATUS").is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED")) {
            continue;
        }
        let title = format!(
            "the event {} of {}",
            quote(value(component, "SUMMARY").unwrap_or_default()),
            clip(value(component, "DTSTART").unwrap_or("no date"))
        );
        let mut event = match Event::read(component) {
            Ok(event) => event,
            Err(error) => {
                findings.left_out(title, format_args!("{error:#}"));
                continue;
            }
        };
        match value(component, "RECURRENCE-ID") {
            None => event
                .removed
                .extend(value(component, "UID").and_then(|uid| replaced.get(uid)).into_iter().flatten()),
            Some(_) if changes_later_ones(component) => {
                findings
                    .not_exact(&title, "it changes all later occurrences too, and only this one is changed");
            }
            Some(_) => {}
        }
        match holidays.add(&event) {
            Listed::InFull => {}
            Listed::UpTo { year } => {
                findings.not_exact(
                    title,
                    format_args!("except cannot say its rule, so its dates are listed up to {year}"),
                );
            }
            Listed::AllPast => past += 1,
        }
    }
    if past > 0 {
        findings.note(format_args!("events that are over are not listed: {past}"));
    }
    holidays
}

/// By UID, the occurrences that have been moved or cancelled, each by an event of its own.
fn replaced_starts<'c>(events: &[&'c Component<'_>]) -> BTreeMap<&'c str, BTreeSet<NaiveDate>> {
    let mut replaced: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for component in events {
        if let Some((uid, start)) = value(component, "UID").zip(value(component, "RECURRENCE-ID")) {
            replaced.entry(uid).or_default().extend(file::date(start).ok());
        }
    }
    replaced
}

fn changes_later_ones(event: &Component<'_>) -> bool {
    let mut parameters = event.properties.iter().flat_map(|property| &property.params);
    parameters.any(|parameter| parameter.key.as_str().eq_ignore_ascii_case("RANGE"))
}

fn assumed_zone(calendars: &[Component<'_>], findings: &mut Findings) -> &'static str {
    let mut named = calendars.iter().filter_map(|calendar| value(calendar, "X-WR-TIMEZONE"));
    let zone = named.find_map(|name| Zone::named(name).ok()).map_or("UTC", |zone| zone.name());
    findings.note(format_args!("the days are taken to be those of {zone}; --zone gives another"));
    zone
}
