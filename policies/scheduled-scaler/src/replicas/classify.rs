//! What has happened to a workload's replicas: first past admission, and then in this request.

use serde_json::Value;
use wherewhen_shared::Context;
use wherewhen_shared::contract::{Entry, ManualScale, Record};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::schedule::instant::parse_now;
use wherewhen_shared::text::keys;

use super::managers::{self, Writer};
use super::state::{Count, Rules, Scaled, State, Write};
use crate::kinds::Field;
use crate::record;
use crate::settings::Floors;

/// How far the clocks of two policy servers may differ, in seconds.
const CLOCK_SKEW: i64 = 60;

/// A record's entry for the replicas.
#[derive(Clone, PartialEq)]
pub struct Recorded {
    pub owner: Count,
    /// What the rules asked for.
    pub wrote: u32,
    /// The generation that the object had before the owner chose that count.
    pub after: Option<u64>,
    scaled: Option<Scaled>,
}

impl Recorded {
    /// `None` also for an entry that holds no counts.
    pub fn of(stored: &Record, field: &Field<'_>, now: i64) -> Option<Self> {
        let count = |value: &Value| u32::try_from(i32::try_from(value.as_u64()?).ok()?).ok();
        let Entry { was, wrote, after } = stored.fields.get(field.id)?;
        let owner = match was {
            Some(was) => Some(count(was)?),
            None => None,
        };
        // A time that is still to come is forged, and would keep the workload up in every window until then.
        let credible = |at| if at > now + CLOCK_SKEW { i64::MIN } else { at };
        let scaled =
            record::manual_scale(stored).map(|ManualScale { at, by, .. }| Scaled { at: credible(at), by });
        Some(Self { owner, wrote: count(wrote.as_ref()?)?, after: *after, scaled })
    }

    fn explains(&self, count: Count) -> bool {
        count == Some(self.wrote)
    }

    fn held(&self) -> State {
        State::Held { owner: self.owner, count: Some(self.wrote) }
    }

    /// The state of an object that has this entry and this count.
    fn state_at(&self, count: Count) -> State {
        match self.scaled.clone() {
            Some(scaled) if !self.explains(count) => {
                State::ManuallyScaled { owner: self.owner, count, scaled }
            }
            _ => self.held(),
        }
    }
}

pub struct Facts<'f, 'a> {
    pub field: &'f Field<'f>,
    /// From the stored object's record, and from the request's.
    pub stored_entry: Option<Recorded>,
    pub sent_entry: Option<Recorded>,
    /// The count that the policy last admitted, where the stored object notes one.
    pub last_admitted: Option<u32>,
    /// The generation that a new entry is dated with.
    pub generation: Option<u64>,
    pub evaluation: &'f Evaluation<'a, Floors<'a>>,
    pub now: i64,
    pub context: &'f Context<'a>,
}

impl Facts<'_, '_> {
    /// The state in which the policy left the stored object, and the write that has changed it unseen, if any.
    pub fn past_admission(&self, stored: Json<'_>) -> (State, Option<Write>) {
        let count = self.field.read_count(stored);
        let entry =
            self.stored_entry.as_ref().filter(|entry| entry.explains(count) || !self.is_stale(stored));
        let state = match entry {
            Some(entry) => entry.state_at(count),
            None => State::Free { count: self.last_admitted.or(count) },
        };
        let is_as_left = match &state {
            State::Free { count: left } | State::Held { count: left, .. } => *left == count,
            State::ManuallyScaled { .. } => self.last_admitted.is_some() && self.last_admitted == count,
        };
        if is_as_left {
            return (state, None);
        }
        let write = match managers::last_writer(stored, self.field.path) {
            Writer::Edit => Write::Edit(count),
            // It was scaled before its due time, or the waker would have come first.
            Writer::Scale { manager } => {
                let at = self.due(stored).map_or(self.now, |due| self.now.min(due - 1));
                Write::Scale(count, Scaled { at, by: manager.map(str::to_owned) })
            }
        };
        (state, Some(write))
    }

    /// The request that creates the object.
    pub fn creation(&self, sent: Count) -> Write {
        match &self.sent_entry {
            Some(entry) if entry.explains(sent) || entry.scaled.is_some() => {
                Write::Restore(entry.state_at(sent))
            }
            _ => Write::Edit(sent),
        }
    }

    /// The request that updates the object.
    pub fn update(&self, stored: Count, sent: Count, rules: &Rules<'_>) -> Write {
        let stored_entry = self.stored_entry.as_ref().filter(|entry| entry.explains(sent));
        let sent_entry = self.sent_entry.as_ref().filter(|entry| entry.explains(sent));
        // Of two entries that both explain the count, the owner chose the later one last.
        let newest = self.stored_entry.as_ref().map_or(self.generation, |entry| entry.after);
        let is_current = |entry: &Recorded| entry.after >= newest;
        match (sent == stored, stored_entry, sent_entry) {
            (true, ..) if self.sent_entry.is_none() || self.sent_entry == self.stored_entry => {
                Write::NoChange
            }
            (_, Some(_), Some(entry)) if is_current(entry) => Write::Restore(entry.held()),
            // The policy's own answer, sent again.
            (true, None, Some(entry)) if is_current(entry) && rules.apply(entry.owner) == sent => {
                Write::Restore(entry.held())
            }
            (true, ..) => Write::Rollback,
            (false, Some(entry), _) | (false, None, Some(entry)) => Write::Restore(entry.held()),
            (false, None, None) => Write::Edit(sent),
        }
    }

    /// Whether the stored record is an earlier night's, which a rollback has brought while the policy server was away.
    fn is_stale(&self, stored: Json<'_>) -> bool {
        let Some(due) = self.due(stored) else { return false };
        // A ReplicaSet keeps a record for good, but it has the due time of the last moment at which it was current.
        let is_from_daytime = self.evaluation.first_opens_at(due);
        let key = self.context.own_key(keys::SCALING.baseline);
        is_from_daytime || managers::rolled_back_at(stored, &key).is_some_and(|at| at >= due)
    }

    fn due(&self, stored: Json<'_>) -> Option<i64> {
        parse_now(annotation(stored, &self.context.own_key(keys::SCALING.due))?).ok()
    }
}
