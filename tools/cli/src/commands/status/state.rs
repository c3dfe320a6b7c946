//! The one word that `status` has for an object.

use serde::{Serialize, Serializer};

use crate::simulation::overrides::ObjectReport;

#[derive(Clone, Copy)]
pub enum State {
    Damaged,
    Overdue,
    TwoTools,
    Ineffective,
    Behind,
    NoPods,
    Asleep,
    ManuallyScaled,
    Held,
    Suspended,
    Monitored,
}

impl State {
    /// The gravest. `None` for an object with nothing to tell.
    pub fn of(report: &ObjectReport, other_tools: &[String]) -> Option<Self> {
        let states = [
            (!report.damaged.is_empty(), Self::Damaged),
            (report.overdue_since.is_some(), Self::Overdue),
            (!other_tools.is_empty(), Self::TwoTools),
            (report.caveats.iter().any(|caveat| caveat.is_ineffective), Self::Ineffective),
            (!report.pending.is_empty(), Self::Behind),
            (report.no_pods.is_some(), Self::NoPods),
            (report.is_asleep, Self::Asleep),
            (report.manually_scaled_at.is_some(), Self::ManuallyScaled),
            (!report.holds.is_empty(), Self::Held),
            (report.suspended_until.is_some(), Self::Suspended),
            (!report.monitored.is_empty(), Self::Monitored),
        ];
        states.into_iter().find_map(|(holds, state)| holds.then_some(state))
    }

    /// Whether `--check` fails on it. An object is behind for a moment at every edge.
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::Damaged | Self::Overdue | Self::TwoTools | Self::Ineffective | Self::NoPods)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Damaged => "damaged",
            Self::Overdue => "overdue",
            Self::TwoTools => "two tools",
            Self::Ineffective => "ineffective",
            Self::Behind => "behind",
            Self::NoPods => "no pods",
            Self::Asleep => "asleep",
            Self::ManuallyScaled => "woken",
            Self::Held => "held",
            Self::Suspended => "suspended",
            Self::Monitored => "monitored",
        }
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
