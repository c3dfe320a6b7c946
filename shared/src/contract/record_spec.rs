//! The annotations that a policy keeps on objects. The waker, the hooks and the CLI know a policy only by this.

use super::record::Record;
use crate::text::keys::RecordKeys;

#[derive(Clone, Copy)]
pub struct RecordSpec {
    pub keys: RecordKeys,
    pub overrides: Overrides,
    /// Whether its objects are woken first, when many are due together.
    pub is_urgent: bool,
    /// Whether the policy gives a [`RequestChange`](super::RequestChange), which the waker then keeps up to date.
    pub changes_requests: bool,
    /// Its further annotations, which are of no interest to an owner.
    pub other_keys: &'static [&'static str],
    /// The annotation that names another object, as `Deployment/web`, after whose changes this one is sent again.
    pub dependency_key: Option<&'static str>,
    pub condition: fn(&Record) -> Condition,
}

#[derive(Clone, Copy)]
pub enum Overrides {
    /// Fields, while a rule's window is open and the owner has not suspended it.
    OnSchedule,
    /// Where pods run. An Event cannot list that field by field, so it has these words.
    Placement { when_due: &'static str, when_changed: &'static str },
}

/// What a record means for its object as a whole.
#[derive(Default)]
pub struct Condition {
    pub is_asleep: bool,
    pub manual_scale: Option<ManualScale>,
}

pub struct ManualScale {
    /// Unix seconds.
    pub at: i64,
    /// The field manager, if that is known.
    pub by: Option<String>,
    /// The id of the entry that no longer gives the present count.
    pub field: &'static str,
}

impl RecordSpec {
    pub const fn on_schedule(keys: RecordKeys) -> Self {
        Self {
            keys,
            overrides: Overrides::OnSchedule,
            is_urgent: false,
            changes_requests: false,
            other_keys: &[],
            dependency_key: None,
            condition: |_| Condition::default(),
        }
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.overrides, Overrides::OnSchedule)
    }
}
