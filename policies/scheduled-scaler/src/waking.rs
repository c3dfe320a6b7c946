//! `kubectl scale` wakes a lowered workload until its window ends.
//!
//! Meanwhile its entry stays as it is, so further scaling, by hand or by an autoscaler, needs no write of
//! ours. The count that the entry does not account for is the present one.

use serde_json::Value;
use wherewhen_shared::Context;
use wherewhen_shared::baseline::{Draft, Entry, Place};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::rules::InForce;
use wherewhen_shared::schedule::instant::parse_now;
use wherewhen_shared::text::keys;

use crate::caps::Caps;
use crate::floors::Floors;
use crate::kinds::Count;

/// Between the clocks of two policy servers.
const SKEW: i64 = 60;

#[derive(Default)]
pub struct Waking {
    /// When it was woken, if a window that was open then still is.
    pub woken_at: Option<i64>,
    /// The entry of a count that was written past the policy, and that this request does not change.
    pub bypassed: Option<Entry>,
}

pub struct Scene<'s, 'a> {
    pub count: &'s Count<'s>,
    pub rules: &'s [InForce<'a, Floors<'a>>],
    /// Before any floor.
    pub caps: &'s Caps<'s>,
    pub now: i64,
    pub context: &'s Context<'a>,
}

fn number(value: Option<&Value>) -> Option<u64> {
    value?.as_u64()
}

fn whole(amount: &Quantity) -> Option<u64> {
    amount.as_str().parse().ok()
}

impl Scene<'_, '_> {
    pub fn waking(&self, draft: &Draft, place: &Place) -> Option<Waking> {
        let (request, [own_mark, old_mark]) = (&self.context.request, draft.woken_at());
        // Only the stored record counts, since a rollback brings earlier ones. A restored backup has only its own.
        let (stored, entry, mark) = match request.old {
            Some(old) => (old, draft.old_entry(place).cloned(), old_mark),
            None => (request.object, draft.own_entry(place).cloned(), Some(own_mark?)),
        };
        let (entry, count) = (entry?, stored.at(self.count.path).as_number()?.parse::<u64>().ok()?);
        let wrote = number(entry.wrote.as_ref())?;
        let has_lowered = number(entry.was.as_ref()).map_or(wrote == 0, |was| was > wrote);
        let cap = self.caps.least.as_ref().and_then(|cap| whole(&cap.amount));

        let is_bypassed = if mark.is_some() {
            count != wrote
        } else {
            count > wrote && (has_lowered || cap.is_some_and(|cap| count > cap))
        };
        let woken_at = match mark {
            // Scaled back down, it sleeps again.
            Some(_) if count == wrote && Some(wrote) <= cap => None,
            Some(at) => Some(at).filter(|at| *at <= self.now + SKEW),
            // It was scaled before its due time, or the waker would have come first.
            None => is_bypassed.then(|| self.due(stored).map_or(self.now, |due| self.now.min(due - 1))),
        };
        let was_open = |at: &i64| {
            self.rules.iter().any(|rule| rule.effect.lowering.is_some() && rule.since <= Some(*at))
        };
        let is_ours = draft
            .own_entry(place)
            .is_some_and(|own| number(own.wrote.as_ref()) == Some(count) && own.after >= entry.after);
        let is_untouched = number(draft.get(place)) == Some(count) && !is_ours;
        Some(Waking {
            woken_at: woken_at.filter(|at| cap.is_some() && was_open(at)),
            bypassed: (is_bypassed && is_untouched).then_some(entry),
        })
    }

    fn due(&self, object: Json<'_>) -> Option<i64> {
        parse_now(annotation(object, &self.context.own_key(keys::SCALING.due))?).ok()
    }
}

impl Waking {
    /// Gives a count that went past the policy the larger of the owner's value and its own, unless it is to
    /// stay as it is for now.
    pub fn prepare(&mut self, draft: &mut Draft, place: &Place, floor: Option<&Quantity>) {
        let Some(entry) = &self.bypassed else { return };
        let present = number(draft.get(place));
        if self.woken_at.is_none() || present < floor.and_then(whole) {
            draft.restore(place, present.max(number(entry.was.as_ref())).map(Value::from));
            self.bypassed = None;
        }
    }

    /// While it is awake the owner's value is always recorded, so that scaling it back to 0 loses nothing.
    /// An edit to within the cap leaves nothing to be awake from.
    pub fn record(self, draft: &mut Draft, place: &Place, caps: &Caps<'_>) {
        let (count, cap) = (number(draft.get(place)), caps.least.as_ref().and_then(|cap| whole(&cap.amount)));
        let standing = || {
            (count > cap).then(|| Entry {
                was: count.map(Value::from),
                wrote: cap.map(Value::from),
                after: None,
            })
        };
        if let Some(at) = self.woken_at
            && let Some(entry) = self.bypassed.or_else(standing)
        {
            draft.record_waking(at);
            draft.keep_entry(place, entry);
        }
    }
}
