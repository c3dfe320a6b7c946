//! What valid settings probably do not mean.

use std::collections::BTreeSet;

use wherewhen_shared::admission::Doubt;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Fault;
use wherewhen_shared::targets::TargetId;
use wherewhen_shared::text::message::{hint, quote};
use wherewhen_shared::text::{keys, limits};

use crate::rule::{SELF_SERVICE, SPELLINGS};
use crate::settings::Settings;
use crate::strategy::Strategy;

pub fn of(settings: &Settings<'_>) -> Vec<Doubt> {
    let mut doubts = misspelt_targets(settings.json);
    let has_maintenance =
        settings.json.get("targets").items().any(|target| !target.get("maintenance").is_null());
    if has_maintenance && settings.strategy == Strategy::Hashed {
        let problem =
            "hashed ignores the targets' maintenance, so that a rebuild gives the same choice; use balanced";
        let fault = Fault { path: "strategy".to_owned(), problem: problem.to_owned() };
        doubts.push(Doubt { fault, is_certain: false });
    }
    for (position, _) in
        settings.rules.iter().enumerate().filter(|(_, rule)| rule.selector.tests_label(keys::TARGET))
    {
        let fault = Fault { path: format!("rules[{position}]"), problem: SELF_SERVICE.to_owned() };
        doubts.push(Doubt { fault, is_certain: false });
    }
    doubts
}

/// Only where all targets are inline is the inventory known ahead.
fn misspelt_targets(settings: Json<'_>) -> Vec<Doubt> {
    if !settings.get("targetsFrom").is_null() {
        return Vec::new();
    }
    let ids: Vec<_> = settings.get("targets").items().filter_map(TargetId::written_in).collect();
    let known: BTreeSet<_> = ids.iter().flat_map(|id| [*id, TargetId { namespace: None, ..*id }]).collect();
    let lists = settings
        .get("rules")
        .items()
        .flat_map(|rule| SPELLINGS.keys.iter().chain(&["targets"]).map(move |key| rule.get(key)));
    let doubt = |reference: Json<'_>| {
        let id = TargetId::written_in(reference).filter(|id| !known.contains(id))?.to_string();
        let problem =
            format!("there is no target {}{}", quote(&id), hint(&id, ids.iter().map(TargetId::to_string)));
        Some(Doubt { fault: Fault { path: reference.path_from(settings), problem }, is_certain: true })
    };
    lists.flat_map(Json::items).filter_map(doubt).take(limits::LISTED_FAULTS).collect()
}
