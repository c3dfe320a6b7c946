//! A minimum with its maximum, or a request with its limit: floored and restored as a pair.

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Meaning, Place};
use wherewhen_shared::quantity::Quantity;

/// What a field counts as when it is absent.
#[derive(Clone, Copy)]
pub enum Absent {
    Is(&'static str),
    Unbounded,
    /// A request counts as its limit, or with neither as zero.
    LikeTheLimit,
}

#[derive(Clone)]
pub struct Field {
    pub place: Place,
    pub meaning: Meaning,
    pub absent: Absent,
}

#[derive(Clone)]
pub struct Bounds {
    pub title: String,
    pub low: Field,
    pub high: Option<Field>,
}

impl Field {
    fn amount(&self, draft: &Draft) -> Option<Quantity> {
        match (draft.get(&self.place), self.absent) {
            (Some(value), _) => Quantity::from_value(value),
            (None, Absent::Is(default)) => Quantity::parse(default).ok(),
            (None, _) => None,
        }
    }

    fn encode(&self, amount: &Quantity) -> Value {
        let count = amount.as_str().parse::<i32>().ok().filter(|_| self.meaning == Meaning::Count);
        count.map_or_else(|| amount.as_str().into(), Value::from)
    }
}

impl Bounds {
    /// Whether anything went back to the owner's value.
    pub fn take_back(&self, draft: &mut Draft) -> bool {
        let low_restored = draft.take_back(&self.low.place, self.low.meaning);
        let Some(high) = &self.high else { return low_restored };
        let restored = draft.take_back(&high.place, high.meaning) || low_restored;
        // The owner may have raised the minimum under a maximum that was ours.
        if restored
            && let (Some(least), Some(most)) = (self.low.amount(draft), high.amount(draft))
            && most < least
            && draft.get(&self.low.place).is_some()
        {
            draft.adjust(&high.place, high.encode(&least), high.meaning);
        }
        restored
    }

    pub fn hold(&self, draft: &mut Draft, floor: &Quantity) -> Result<(), Stop> {
        let most = self.high.as_ref().and_then(|high| high.amount(draft));
        let least = self
            .low
            .amount(draft)
            .or(most.clone().filter(|_| matches!(self.low.absent, Absent::LikeTheLimit)));
        if least.map_or(!floor.is_zero(), |least| least < *floor) {
            draft.write(&self.low.place, Some(self.low.encode(floor)), self.low.meaning)?;
        }
        match &self.high {
            Some(high) if most.is_some_and(|most| most < *floor) => {
                draft.write(&high.place, Some(high.encode(floor)), high.meaning)
            }
            _ => Ok(()),
        }
    }
}
