//! The policies, linked in. A new one is a line in [`ALL`].

use wherewhen_shared::Described;
use wherewhen_shared::admission::{Doubt, Timetable, Trace, driver};
use wherewhen_shared::contract::{Contract, Guarded};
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
];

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
    pub guarded: fn() -> Vec<Guarded>,
    /// These two have nothing to say of settings with faults.
    pub doubts: fn(Json<'_>, i64) -> Vec<Doubt>,
    pub timetable: for<'a> fn(Json<'a>, &[Json<'a>]) -> Timetable<'a>,
    pub notice: fn(Json<'_>) -> Option<String>,
    pub validate_with_trace: Traced,
}

type Traced = fn(&[u8], &dyn Cluster, i64) -> (Vec<u8>, Trace);

impl Known {
    const fn of<P: Described>() -> Self {
        Self {
            linked: Linked { name: P::NAME, check: driver::check::<P>, validate: driver::validate::<P> },
            contract: P::contract,
            guarded: P::guarded,
            doubts: |settings, now| {
                driver::checked_settings::<P>(settings).map(|read| P::doubts(&read, now)).unwrap_or_default()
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
        ALL.iter().copied().find(|known| known.linked.name == name)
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
