//! A policy that says what it is, so that nothing else need restate it.

use std::collections::BTreeMap;

use super::configured::common_fields;
use super::policy::Policy;
use super::timetable::Timetable;
use crate::contract::{AutoscalerKind, Contract, Fields, Gate, Guarded, Placement, Schema, Shape, Then};
use crate::json::Json;
use crate::kubernetes::cluster::Kind;
use crate::reading::Fault;

/// Something in valid settings that is probably not meant.
pub struct SettingsWarning {
    pub fault: Fault,
    /// Whether it cannot be right, so that `wherewhen check` fails.
    pub is_certain: bool,
}

pub trait Described: Policy + Sized {
    /// The kinds of autoscaler that it acts on.
    const AUTOSCALERS: &'static [AutoscalerKind] = &[];
    const PLACEMENT: Option<Placement> = None;

    fn contract() -> Contract;

    /// A module must go on taking these settings, since refusing them would stop its server.
    fn warnings(settings: &Self::Settings<'_>, now: i64) -> Vec<SettingsWarning> {
        Self::doubts(settings, now)
    }

    #[doc(hidden)]
    fn doubts(_settings: &Self::Settings<'_>, _now: i64) -> Vec<SettingsWarning> {
        Vec::new()
    }

    /// Where the values are that its records are about, for the chart's guard. With none, it gets no guard.
    fn guarded() -> Vec<Guarded> {
        Vec::new()
    }

    /// The ids in its records that mean something only by these settings, each with that meaning in any words.
    /// The hooks refuse new settings that drop or change one while an object's record has it.
    fn declared_fields(_settings: &Self::Settings<'_>) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    fn gate() -> Option<Gate> {
        None
    }

    /// The settings with which the chart's `teamHours` enables it. With none, that value leaves it alone.
    fn team_hours() -> Option<serde_json::Value> {
        None
    }

    /// The schedules in the settings, and in those of these objects that the policy would read.
    fn timetable<'a>(_settings: &Self::Settings<'a>, _objects: &[Json<'a>]) -> Timetable<'a> {
        Timetable::default()
    }

    /// These groups of fields, followed by the driver's own.
    fn settings_of(groups: &[Fields]) -> Schema {
        let own = groups.iter().flat_map(|group| (group.describe)());
        Schema::of(Shape::Object(own.chain(common_fields::<Self>()).collect()))
    }

    /// The kinds that the contract says these settings can make it read.
    fn kinds_read(settings: Json<'_>) -> Vec<Kind<'_>> {
        let contract = Self::contract();
        let mut kinds = Vec::new();
        for (then, holder) in contract.needs_of(settings) {
            match then {
                Then::Gets(resource) | Then::Lists(resource) => kinds.push(Kind::of(*resource)),
                Then::ListsNamed | Then::ReadsRules => kinds.push(Kind {
                    api_version: holder.get("apiVersion").as_text().unwrap_or_default(),
                    kind: holder.get("kind").as_text().unwrap_or_default(),
                }),
                Then::Sent(_)
                | Then::SentAsListed
                | Then::SentNamed
                | Then::SentWhileNamed(_)
                | Then::GetsTarget { .. }
                | Then::UsesCalendars
                | Then::SentUpdates
                | Then::Stamps(_)
                | Then::GetsIfSent(_)
                | Then::OnlyChecks
                | Then::Companion(_) => {}
            }
        }
        kinds
    }
}
