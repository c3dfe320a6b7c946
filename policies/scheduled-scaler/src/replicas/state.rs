//! The states of a workload's replicas, and how each write moves between them. `docs/baselines.md` has the same table.

use crate::limits::Limits;

/// `None` is an absent field.
pub type Count = Option<u32>;

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// It has its owner's count.
    Free { count: Count },
    /// A rule has changed the count, and the record has the owner's.
    Held { owner: Count, count: Count },
    /// Someone has scaled it up past a lowering rule. That stands until the window ends.
    ManuallyScaled { owner: Count, count: Count, scaled: Scaled },
}

/// The use of the `scale` subresource, which no policy is sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaled {
    /// Unix seconds.
    pub at: i64,
    /// The field manager, if the object tells.
    pub by: Option<String>,
}

pub enum Write {
    NoChange,
    /// The owner has set the count: in this request, or while the policy server was away.
    Edit(Count),
    /// `kubectl scale` or an autoscaler has set it, past admission.
    Scale(Count, Scaled),
    /// An earlier revision's record comes back, without that revision's count.
    Rollback,
    /// A count comes with the record that explains it, as from a backup.
    Restore(State),
}

/// The limits, as they bear on one field.
pub struct Rules<'r> {
    pub limits: &'r Limits<'r>,
    /// What an absent count is taken to be, if that is known.
    pub default: Option<u32>,
}

impl State {
    pub fn after(self, write: Write, rules: &Rules<'_>) -> Self {
        use State::{Free, Held, ManuallyScaled};
        use Write::{Edit, NoChange, Restore, Rollback, Scale};

        match (self, write) {
            // A backup is taken at its word.
            (_, Restore(restored)) => restored.after(NoChange, rules),

            // The rules apply to the owner's count.
            (Free { count: owner } | Held { owner, .. }, NoChange | Rollback) => rules.hold(owner),
            (Free { .. } | Held { .. }, Edit(count)) => rules.hold(count),

            // Scaled up past a lowering rule: someone needs it now.
            (Free { count: owner }, Scale(count, scaled)) if rules.is_scaled_past(owner, owner, count) => {
                ManuallyScaled { owner, count, scaled }.after(NoChange, rules)
            }
            (Held { owner, count: held }, Scale(count, scaled))
                if rules.is_scaled_past(owner, held, count) =>
            {
                ManuallyScaled { owner, count, scaled }.after(NoChange, rules)
            }
            // Scaled from a lowered count to below a floor: that is undone, and costs the owner nothing.
            (Held { owner, count: held }, Scale(count, _))
                if rules.is_less(held, owner) && rules.is_below_floor(count) =>
            {
                rules.hold(owner)
            }
            // Any other scale is the owner's new count.
            (Free { .. } | Held { .. }, Scale(count, _)) => rules.hold(count),

            // Going back to what the rules ask for ends the manual state.
            (ManuallyScaled { owner, .. }, Edit(count) | Scale(count, _)) if count == rules.apply(owner) => {
                rules.hold(owner)
            }
            // Any other edit is the owner's new count. It keeps the workload up, if that still takes a manual state.
            (ManuallyScaled { scaled, .. }, Edit(count)) if rules.is_above_ceiling(count) => {
                ManuallyScaled { owner: count, count, scaled }.after(NoChange, rules)
            }
            (ManuallyScaled { .. }, Edit(count)) => rules.hold(count),
            // Further scaling stands too.
            (ManuallyScaled { owner, scaled, .. }, Scale(count, _)) => {
                ManuallyScaled { owner, count, scaled }.after(NoChange, rules)
            }
            // With the window over, or the rules asking for as much, the larger count is the owner's.
            (ManuallyScaled { owner, count, scaled }, NoChange | Rollback) => {
                if rules.lets_stand(owner, count, &scaled) {
                    ManuallyScaled { owner, count, scaled }
                } else {
                    rules.hold(if rules.is_less(owner, count) { count } else { owner })
                }
            }
        }
    }
}

impl Rules<'_> {
    /// The count that the rules ask for, where the owner has this one.
    pub fn apply(&self, owner: Count) -> Count {
        match (self.limits.floor, self.limits.ceiling) {
            (Some(floor), _) if self.is_below_floor(owner) => Some(floor.count),
            (_, Some(ceiling)) if self.is_above_ceiling(owner) => Some(ceiling.count),
            _ => owner,
        }
    }

    fn hold(&self, owner: Count) -> State {
        match self.apply(owner) {
            count if count == owner => State::Free { count },
            count => State::Held { owner, count },
        }
    }

    fn is_below_floor(&self, count: Count) -> bool {
        self.limits.floor.is_some_and(|floor| count.or(self.default) < Some(floor.count))
    }

    /// A count that is not known is above no ceiling but 0.
    fn is_above_ceiling(&self, count: Count) -> bool {
        self.limits.ceiling.is_some_and(|ceiling| self.amount(count) > ceiling.count)
    }

    fn is_less(&self, a: Count, b: Count) -> bool {
        self.amount(a) < self.amount(b)
    }

    fn amount(&self, count: Count) -> u32 {
        count.or(self.default).unwrap_or(1)
    }

    /// Whether a scale goes up from a count that a rule had lowered, or up past a ceiling.
    fn is_scaled_past(&self, owner: Count, from: Count, to: Count) -> bool {
        self.is_less(from, to) && (self.is_less(from, owner) || self.is_above_ceiling(to))
    }

    fn lets_stand(&self, owner: Count, count: Count, scaled: &Scaled) -> bool {
        self.limits.has_lowered_since(scaled.at) && count != self.apply(owner) && !self.is_below_floor(count)
    }
}
