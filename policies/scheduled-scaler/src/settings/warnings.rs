//! What is valid in the settings, and probably not meant.

use wherewhen_shared::admission::SettingsWarning;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::reading::Fault;
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::text::message::{names, quote};

use super::floors::{DEFAULT_ZONE, Settings};
use super::own_kinds::OwnKind;
use crate::kinds::known::AUTOSCALER;
use crate::kinds::presets::PRESETS;

/// A place in the settings, and what is probably wrong there.
type Found<'a> = Vec<(Json<'a>, String)>;

pub fn of(settings: &Settings<'_>, now: i64) -> Vec<SettingsWarning> {
    let found = [
        of_default_zone(settings.json),
        of_target_refs(settings),
        of_kinds(settings),
        of_operators(settings, now),
    ];
    let warning = |(place, problem): (Json<'_>, String)| SettingsWarning {
        fault: Fault { path: place.path_from(settings.json), problem },
        is_certain: false,
    };
    found.into_iter().flatten().map(warning).collect()
}

/// The default zone is Tortoise's, and is not the annotator's.
fn of_default_zone(settings: Json<'_>) -> Found<'_> {
    if !settings.get("defaultTimeZone").is_null() {
        return Vec::new();
    }
    let schedules = settings.get("rules").items().map(|rule| rule.get("schedule"));
    let relying = schedules.filter(|schedule| Schedule::relies_on_default_zone(*schedule));
    let rule_objects = Some(settings.get("rulesFrom")).filter(|source| !source.is_null());
    let problem = format!(
        "a schedule with no timeZone is in {DEFAULT_ZONE}, this policy's default; set timeZone or defaultTimeZone"
    );
    relying.chain(rule_objects).map(|place| (place, problem.clone())).collect()
}

fn of_target_refs<'a>(settings: &Settings<'a>) -> Found<'a> {
    let kinds = settings.limits().kinds.all();
    let mut found = Vec::new();
    for rule in settings.unread() {
        let refs = rule.get("targetRefs");
        let kind = refs.get("kind").as_str();
        let sleep = rule.at(&["strategy", "sleep"]);
        if !sleep.is_null() && kind == Some(AUTOSCALER.kind) {
            let problem = "leaves an HPA alone; aim it at the workload, and the HPA idles meanwhile";
            found.push((sleep, problem.to_owned()));
        }
        let named: Vec<_> = kinds.iter().filter(|(known, _)| Some(known.kind) == kind).collect();
        if named.len() > 1 && refs.get("apiVersion").is_null() {
            let versions = names(named.iter().map(|(known, _)| known.api_version));
            found.push((
                refs,
                format!("is for this kind in each of {versions}; add apiVersion to choose one"),
            ));
        }
    }
    found
}

fn of_kinds<'a>(settings: &Settings<'a>) -> Found<'a> {
    let mut found = Vec::new();
    for (own, entry) in settings.limits().kinds.0.iter().zip(settings.json.get("kinds").items()) {
        let OwnKind::Described { kind, path, .. } = own else { continue };
        let is =
            |resource: Resource| (group_of(kind.api_version), kind.kind) == (resource.group(), resource.kind);
        if is(Resource::JOB) {
            let problem = "suspending a Job, or lowering its parallelism, kills its running pods; let its CronJob sleep instead";
            found.push((entry, problem.to_owned()));
        }
        if let Some(preset) = PRESETS.iter().find(|preset| is(preset.resource)) {
            found.push((
                entry,
                format!("has a preset that is known to be safe; write {{preset: {}}}", preset.name),
            ));
        }
        if path.iter().any(|step| step.is_number()) {
            let problem = "has a position in its path, which names another item once the list changes; name the item, as in spec.sets[name=web].count";
            found.push((entry, problem.to_owned()));
        }
    }
    found
}

/// An operator is a Deployment. If that sleeps at the same instant as its objects, it may never scale them down.
fn of_operators<'a>(settings: &Settings<'a>, now: i64) -> Found<'a> {
    let kinds = settings.limits().kinds.0.iter().map(OwnKind::kind);
    let operators_kinds: Vec<Kind<'_>> =
        kinds.filter(|kind| group_of(kind.api_version).contains('.')).collect();
    if operators_kinds.is_empty() {
        return Vec::new();
    }
    let opening = |schedule: Schedule| {
        let state = schedule.state(now);
        state.window.map_or(state.next_change, |window| schedule.opening_after(window.end?))
    };
    let sleeping = settings.in_settings().filter(|(rule, _)| !rule.at(&["strategy", "sleep"]).is_null());
    let openings: Vec<_> =
        sleeping.filter_map(|(written, rule)| Some((written, opening(rule.scope.schedule?)?))).collect();
    let kind_of = |rule: Json<'a>| rule.at(&["targetRefs", "kind"]).as_str();
    // A selector on a rule for every kind is how an operator is left out.
    let may_stop_operator = |rule: Json<'a>| match kind_of(rule) {
        Some(kind) => kind == Resource::DEPLOYMENT.kind,
        None => rule.get("selector").is_null(),
    };

    let mut found = Vec::new();
    for (rule, instant) in openings.iter().filter(|(rule, _)| may_stop_operator(*rule)) {
        let together = openings.iter().filter(|(_, other)| other == instant).find_map(|(other, _)| {
            let kind =
                operators_kinds.iter().find(|kind| kind_of(*other).is_none_or(|named| named == kind.kind))?;
            Some((other.get("name").as_text()?, kind.kind))
        });
        found.extend(together.map(|(other, kind)| {
            let problem = format!(
                "puts Deployments to sleep at the same instant as each {kind} (rule {}); if the operator of that kind is one of them, it cannot scale its objects down, so leave it out with a selector, or let it sleep later",
                quote(other)
            );
            (*rule, problem)
        }));
    }
    found
}
