//! When targets are down for planned work.

use std::collections::{BTreeMap, BTreeSet};

use super::target::{Target, TargetId};
use crate::admission::{Context, Timetable};
use crate::json::Json;
use crate::reading::{Deferred, Input};
use crate::rules::Clock;
use crate::schedule::instant::format_utc;
use crate::schedule::{Schedule, Window};
use crate::text::{Stop, keys, limits};

/// A target's maintenance, not yet read.
pub(super) enum Written<'a> {
    Inline(TargetId<'a>, Json<'a>),
    /// The name of a calendar.
    Label(TargetId<'a>, Json<'a>),
}

impl<'a> Written<'a> {
    pub fn in_label_of(target: &Target<'a>) -> Option<Self> {
        let name = target.labels.get(keys::MAINTENANCE);
        name.as_text().is_some_and(|text| !text.is_empty()).then_some(Self::Label(target.id, name))
    }
}

/// Equal for targets whose maintenance is written alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlanId(usize);

enum Plan {
    Known {
        schedule: Schedule,
        open: Option<Window>,
    },
    /// Its label names no calendar that can be used.
    Unknown {
        why: String,
    },
}

/// The targets' maintenance, at one instant.
#[derive(Default)]
pub struct Maintenance<'a> {
    plans: Vec<Plan>,
    by_target: BTreeMap<TargetId<'a>, PlanId>,
}

fn too_many() -> String {
    format!(
        "the targets have more than the limit of {} different maintenance schedules; let them share calendars",
        limits::spelled(limits::MAINTENANCE_SCHEDULES)
    )
}

pub(super) fn check(targets: Input<'_, '_>, clock: &Clock<'_>) {
    let mut seen = BTreeSet::new();
    for schedule in targets.items().filter_map(|target| target.get("maintenance").given()) {
        if !seen.insert(schedule.json.raw()) {
            continue;
        }
        if seen.len() > limits::MAINTENANCE_SCHEDULES {
            return targets.fault(too_many());
        }
        clock.read_windows(schedule);
    }
}

impl<'a> Maintenance<'a> {
    pub(super) fn read(
        written: &[Written<'a>],
        inline: Deferred<'a>,
        clock: &Clock<'a>,
        now: i64,
    ) -> Result<Self, Stop> {
        let (mut maintenance, mut by_text) = (Self::default(), BTreeMap::new());
        for one in written {
            let (Written::Inline(target, json) | Written::Label(target, json)) = *one;
            let PlanId(position) = *by_text.entry(json.raw()).or_insert(PlanId(maintenance.plans.len()));
            maintenance.by_target.insert(target, PlanId(position));
            if position < maintenance.plans.len() {
                continue;
            }
            if position == limits::MAINTENANCE_SCHEDULES {
                return Err(Stop::reject(too_many()));
            }
            let schedule = match one {
                Written::Inline(..) => Ok(inline.read(json, |schedule| clock.read_windows(schedule))?),
                Written::Label(..) => clock.calendars().named(json),
            };
            maintenance.plans.push(match schedule {
                Ok(schedule) => Plan::Known { open: schedule.state(now).window, schedule },
                Err(faults) => Plan::Unknown { why: faults.to_string() },
            });
        }
        Ok(maintenance)
    }

    /// A target that may be down at any time is not ready.
    pub(super) fn bar_unknown(&self, targets: &mut [Target<'a>], context: &Context<'_>) {
        for target in targets {
            if let Some(Plan::Unknown { why }) = self.plan(target) {
                target.ready = false;
                context.warn(format!(
                    "target {} counts as not ready, by its label {}: {why}",
                    target.id.shown(),
                    keys::MAINTENANCE
                ));
            }
        }
    }

    pub(super) fn close(&self, targets: &mut [Target<'a>]) {
        for target in targets.iter_mut().filter(|target| self.is_under_way(target)) {
            target.ready = false;
        }
    }

    pub(super) fn timetable(&self) -> Timetable<'a> {
        let mut timetable = Timetable::default();
        for (target, plan) in &self.by_target {
            timetable.add(format!("maintenance of {target}"), self.schedule(*plan).cloned());
        }
        timetable
    }

    /// `None` for a target that has no maintenance.
    pub fn plan_of(&self, target: &Target<'a>) -> Option<PlanId> {
        self.by_target.get(&target.id).copied()
    }

    /// `None` if nobody knows when it is.
    pub fn schedule(&self, PlanId(position): PlanId) -> Option<&Schedule> {
        match self.plans.get(position)? {
            Plan::Known { schedule, .. } => Some(schedule),
            Plan::Unknown { .. } => None,
        }
    }

    fn plan(&self, target: &Target<'a>) -> Option<&Plan> {
        self.plans.get(self.plan_of(target)?.0)
    }

    fn window(&self, target: &Target<'a>) -> Option<Window> {
        match self.plan(target)? {
            Plan::Known { open, .. } => *open,
            Plan::Unknown { .. } => None,
        }
    }

    #[inline]
    pub fn is_under_way(&self, target: &Target<'a>) -> bool {
        !self.plans.is_empty() && self.window(target).is_some()
    }

    /// As `is in maintenance until 2027-02-07T02:00:00Z`.
    pub fn in_words(&self, target: &Target<'a>) -> Option<String> {
        Some(match self.window(target)?.end {
            Some(end) => format!("is in maintenance until {}", format_utc(end)),
            None => "is in maintenance with no end in sight".to_owned(),
        })
    }

    /// [`Target::unavailability`], with its maintenance.
    pub fn unavailability(&self, target: &Target<'a>) -> Option<String> {
        match (target.unavailability(), self.in_words(target)) {
            (Some(own), Some(planned)) => Some(format!("{own} and {planned}")),
            (own, planned) => own.or(planned),
        }
    }

    /// `; the first to open again is ...`, of those that only maintenance keeps closed. Empty if there is none.
    pub fn first_to_open(&self, targets: &mut dyn Iterator<Item = &Target<'a>>) -> String {
        let waiting = targets.filter(|target| target.is_available());
        let first = waiting.filter_map(|target| Some((self.window(target)?.end?, target.id))).min();
        first
            .map(|(end, id)| format!("; the first to open again is {}, at {}", id.shown(), format_utc(end)))
            .unwrap_or_default()
    }
}
