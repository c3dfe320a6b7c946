//! The rules' schedules, and the targets' maintenance.

use wherewhen_shared::admission::Timetable;
use wherewhen_shared::json::Json;

use crate::matching::rules_in;
use crate::rule::Rule;
use crate::settings::Settings;

pub fn of<'a>(settings: &Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
    let clock = &settings.inventory.clock;
    let mut timetable = settings.inventory.timetable(objects);
    let add = |timetable: &mut Timetable<'a>, prefix: &str, rules: &[Rule<'a>]| {
        for (position, rule) in rules.iter().enumerate() {
            timetable.add(format!("{prefix}{}", rule.name_at(position)), rule.schedule(clock).ok().flatten());
        }
    };
    add(&mut timetable, "", &settings.rules);
    for listed in settings.rules_from.into_iter().flat_map(|source| source.among(objects)) {
        match rules_in(listed.object, clock) {
            Ok(rules) => add(&mut timetable, &format!("{}/{}/", listed.namespace, listed.name), &rules),
            Err(faults) => timetable.invalid.push((listed.object, faults)),
        }
    }
    timetable
}
