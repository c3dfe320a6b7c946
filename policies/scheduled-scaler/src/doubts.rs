//! What is valid in the settings, and probably not meant.

use wherewhen_shared::admission::Doubt;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Fault;
use wherewhen_shared::rules::timed::Effect;
use wherewhen_shared::schedule::Schedule;

use crate::floors::Floors;
use crate::kinds::AUTOSCALER;

pub fn of(settings: Json<'_>) -> Vec<Doubt> {
    let doubt = |place: Json<'_>, problem: String| Doubt {
        fault: Fault { path: place.path_from(settings), problem },
        is_certain: false,
    };
    let mut doubts = Vec::new();
    // The default zone is Tortoise's, and is not the annotator's.
    if settings.get("defaultTimeZone").is_null() {
        let schedules = settings.get("rules").items().map(|rule| rule.get("schedule"));
        let relying = schedules.filter(|schedule| Schedule::relies_on_default_zone(*schedule));
        let rule_objects = Some(settings.get("rulesFrom")).filter(|source| !source.is_null());
        let problem = format!(
            "a schedule with no timeZone is in {}, this policy's default; set timeZone or defaultTimeZone",
            Floors::DEFAULT_ZONE
        );
        doubts.extend(relying.chain(rule_objects).map(|place| doubt(place, problem.clone())));
    }
    for rule in settings.get("rules").items() {
        let sleep = rule.at(&["strategy", "sleep"]);
        if !sleep.is_null() && rule.at(&["targetRefs", "kind"]).as_str() == Some(AUTOSCALER.kind) {
            doubts.push(doubt(
                sleep,
                "leaves an HPA alone; aim it at the workload, and the HPA idles meanwhile".to_owned(),
            ));
        }
    }
    doubts
}
