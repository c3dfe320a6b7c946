//! What valid settings probably do not mean.

use std::collections::BTreeSet;

use wherewhen_shared::admission::SettingsWarning;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Fault;
use wherewhen_shared::targets::TargetId;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::{hint, quote};

use crate::rule::{SELF_SERVICE, SPELLINGS};
use crate::settings::Settings;
use crate::strategy::Strategy;

pub fn of(settings: &Settings<'_>) -> Vec<SettingsWarning> {
    let mut warnings = misspelt_targets(settings.json);
    let has_maintenance =
        settings.json.get("targets").items().any(|target| !target.get("maintenance").is_null());
    if has_maintenance && settings.strategy == Strategy::Hashed {
        let problem =
            "hashed ignores the targets' maintenance, so that a rebuild gives the same choice; use balanced";
        let fault = Fault { path: "strategy".to_owned(), problem: problem.to_owned() };
        warnings.push(SettingsWarning { fault, is_certain: false });
    }
    for (written, _) in settings.rules.in_settings().filter(|(_, rule)| rule.effect.is_self_service()) {
        let fault = Fault { path: written.path_from(settings.json), problem: SELF_SERVICE.to_owned() };
        warnings.push(SettingsWarning { fault, is_certain: false });
    }
    warnings
}

/// Only where all targets are inline is the inventory known ahead.
fn misspelt_targets(settings: Json<'_>) -> Vec<SettingsWarning> {
    if !settings.get("targetsFrom").is_null() {
        return Vec::new();
    }
    let ids: Vec<_> = settings.get("targets").items().filter_map(TargetId::written_in).collect();
    let known: BTreeSet<_> = ids.iter().flat_map(|id| [*id, TargetId { namespace: None, ..*id }]).collect();
    let lists = settings
        .get("rules")
        .items()
        .flat_map(|rule| SPELLINGS.keys.iter().chain(&["targets"]).map(move |key| rule.get(key)));
    let warning = |reference: Json<'_>| {
        let id = TargetId::written_in(reference).filter(|id| !known.contains(id))?.to_string();
        let problem =
            format!("there is no target {}{}", quote(&id), hint(&id, ids.iter().map(TargetId::to_string)));
        Some(SettingsWarning {
            fault: Fault { path: reference.path_from(settings), problem },
            is_certain: true,
        })
    };
    lists.flat_map(Json::items).filter_map(warning).take(limits::LISTED_FAULTS).collect()
}
