//! A schedule, from its settings.

use std::rc::Rc;

use super::firings::Firings;
use super::recurrence::{Ending, Recurrence};
use super::{Action, Schedule, Shape, Zone, Zones, duration, expression, instant};
use crate::input::Input;

const COMMON: &[&str] = &["type", "timeZone", "leadTime"];
const ONCE: &[&str] = &["startAt", "startTime", "finishAt", "endTime"];
const CRON: &[&str] = &["cronExpression", "duration", "endCronExpression", "action", "except"];

impl Schedule {
    pub fn read(input: Input<'_, '_>, zones: &Zones<'_>) -> Option<Self> {
        let input = input.object(&[COMMON, ONCE, CRON])?;
        let is_cron =
            input.get("type").required().choice(&[("time", false), ("datetime", false), ("cron", true)]);
        let (foreign, owner) = if is_cron == Some(true) { (ONCE, "time") } else { (CRON, "cron") };
        for field in foreign.iter().filter(|_| is_cron.is_some()).filter_map(|key| input.get(key).given()) {
            field.fault(format_args!("belongs to a schedule of type {owner}"));
        }
        // With a faulty zone, go on in the default one, to find the other faults.
        let zone = input
            .get("timeZone")
            .parsed(|name| zones.get(name))
            .or_else(|| zones.get(zones.default_name()).ok())?;
        let lead = input.get("leadTime").parsed(|text| duration::parse(text, 0)).unwrap_or(0);
        let shape = match is_cron.unwrap_or(input.get("cronExpression").is_given()) {
            true => read_cron(input, &zone, lead),
            false => read_once(input, &zone, lead),
        };
        Some(Self { zone, shape: shape? })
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

fn read_cron(input: Input<'_, '_>, zone: &Rc<Zone>, lead: i64) -> Option<Shape> {
    let pattern = input.get("cronExpression").required().parsed(expression::parse);
    let except = input.get("except").list(read_exception);
    let duration = input.get("duration").parsed(|text| duration::parse(text, 60));
    let end = input.get("endCronExpression").parsed(expression::parse);
    let action = input.get("action").choice(&[("apply", Action::Apply), ("remove", Action::Remove)]);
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

    let starts = Firings::new(pattern?, Rc::clone(zone), except);
    if let Some(action) = action {
        return Some(Shape::Firing { firings: starts, action, not_before: i64::MIN });
    }
    let ending = duration
        .map(Ending::After)
        .or(end.map(|end| Ending::AtFirst(Firings::new(end, Rc::clone(zone), Vec::new()))))?;
    Some(Shape::Recurring(Recurrence::new(starts, ending, lead)))
}

fn read_exception(input: Input<'_, '_>) -> Option<(i64, i64)> {
    if !input.json.is_object() {
        return input.parsed(instant::parse_date).map(|day| (day, day));
    }
    let input = input.object(&[&["from", "to"]])?;
    let [from, to] = ["from", "to"].map(|key| input.get(key).required().parsed(instant::parse_date));
    match from.zip(to)? {
        (from, to) if from > to => input.get("to").fail(format_args!(
            "{} is before from, {}",
            instant::format_date(to),
            instant::format_date(from)
        )),
        days => Some(days),
    }
}
