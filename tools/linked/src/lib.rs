//! The policies, linked in. A new one is a line in [`ALL`].

use std::collections::BTreeMap;
use std::sync::OnceLock;

use wherewhen_shared::Described;
use wherewhen_shared::admission::{SettingsWarning, Timetable, Trace, driver};
use wherewhen_shared::contract::{
    AutoscalerKind, Contract, Family, Gate, Guarded, Placement, RecordSpec, Resource,
};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::{Cluster, Kind};
use wherewhen_shared::reading::Faults;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::text::names;

pub const ALL: &[Known] = &[
    Known::of::<target_selector::TargetSelector>(),
    Known::of::<placement_validator::PlacementValidator>(),
    Known::of::<affinity_merger::AffinityMerger>(),
    Known::of::<time_window_annotator::TimeWindowAnnotator>(),
    Known::of::<scheduled_scaler::ScheduledScaler>(),
    Known::of::<field_scheduler::FieldScheduler>(),
    Known::of::<change_freeze::ChangeFreeze>(),
];

static FURTHER: OnceLock<&[Known]> = OnceLock::new();

/// For a waker or a CLI that is built with policies from another repository. Its `main` calls this first.
pub fn link(further: &'static [Known]) {
    FURTHER.get_or_init(|| further);
}

pub fn all() -> impl DoubleEndedIterator<Item = &'static Known> + Clone {
    ALL.iter().chain(FURTHER.get().copied().unwrap_or_default())
}

pub fn autoscalers() -> impl Iterator<Item = &'static AutoscalerKind> {
    all().flat_map(|known| known.autoscalers)
}

/// What a module does.
#[derive(Clone, Copy)]
pub struct Linked {
    pub name: &'static str,
    pub check: for<'a> fn(Json<'a>) -> Result<Vec<Kind<'a>>, Faults>,
    pub validate: fn(&[u8], &dyn Cluster, i64) -> Vec<u8>,
}

/// A policy, with what only its linked form can tell.
#[derive(Clone, Copy)]
pub struct Known {
    pub linked: Linked,
    pub contract: fn() -> Contract,
    pub records: Option<RecordSpec>,
    pub autoscalers: &'static [AutoscalerKind],
    pub placement: Option<Placement>,
    pub guarded: fn() -> Vec<Guarded>,
    pub team_hours: fn() -> Option<serde_json::Value>,
    pub gate: fn() -> Option<Gate>,
    /// These three have nothing to say of settings with faults.
    pub declared_fields: fn(Json<'_>) -> BTreeMap<String, String>,
    pub doubts: fn(Json<'_>, i64) -> Vec<SettingsWarning>,
    pub timetable: for<'a> fn(Json<'a>, &[Json<'a>]) -> Timetable<'a>,
    pub notice: fn(Json<'_>) -> Option<String>,
    pub validate_with_trace: Traced,
}

type Traced = fn(&[u8], &dyn Cluster, i64) -> (Vec<u8>, Trace);

impl Known {
    pub const fn of<P: Described>() -> Self {
        Self {
            linked: Linked { name: P::NAME, check: driver::check::<P>, validate: driver::validate::<P> },
            contract: || Contract { family: Family::of_policy(P::NAME), ..P::contract() },
            records: P::RECORDS,
            autoscalers: P::AUTOSCALERS,
            placement: P::PLACEMENT,
            guarded: P::guarded,
            team_hours: P::team_hours,
            gate: P::gate,
            declared_fields: |settings| {
                driver::checked_settings::<P>(settings)
                    .map(|read| P::declared_fields(&read))
                    .unwrap_or_default()
            },
            doubts: |settings, now| {
                driver::checked_settings::<P>(settings)
                    .map(|read| P::warnings(&read, now))
                    .unwrap_or_default()
            },
            timetable: |settings, objects| {
                driver::checked_settings::<P>(settings)
                    .map(|read| P::timetable(&read, objects))
                    .unwrap_or_default()
            },
            notice: driver::notice::<P>,
            validate_with_trace: driver::validate_with_trace::<P>,
        }
    }

    pub fn for_module(address: &str) -> Option<Self> {
        let name = names::module_at(address);
        Self::named(&name).copied()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        all().find(|known| known.linked.name == name)
    }

    pub fn rule_kind_with_status(&self) -> Option<Resource> {
        (self.contract)().rule_objects.and_then(|objects| objects.status.and(Some(objects.resource)))
    }

    /// Whether it has rules that `suspend-until` holds off.
    pub fn is_timed(&self) -> bool {
        self.records.is_some_and(|records| records.is_timed())
    }
}

impl Linked {
    pub fn for_module(address: &str) -> Option<Self> {
        Known::for_module(address).map(|known| known.linked)
    }

    pub fn reads_clock(self) -> bool {
        Known::for_module(self.name).is_some_and(|known| (known.contract)().has_setting(Clock::EVALUATE_AT))
    }
}
