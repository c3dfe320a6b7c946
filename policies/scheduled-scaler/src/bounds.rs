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
        let restored = self
            .high
            .iter()
            .chain([&self.low])
            .filter(|field| draft.take_back(&field.place, field.meaning))
            .count()
            > 0;
        // The owner may have raised the minimum under a maximum that was ours.
        if restored {
            self.put_in_order(draft);
        }
        restored
    }

    /// Raises the owner's maximum to the owner's minimum, so that the values to come back are valid.
    fn put_in_order(&self, draft: &mut Draft) {
        if let Some(high) = &self.high
            && let (Some(least), Some(most)) = (self.low.amount(draft), high.amount(draft))
            && most < least
            && draft.get(&self.low.place).is_some()
        {
            draft.adjust(&high.place, high.encode(&least), high.meaning);
        }
    }

    fn is_below(&self, draft: &Draft, floor: &Quantity) -> (bool, bool) {
        let most = self.high.as_ref().and_then(|high| high.amount(draft));
        let least = self
            .low
            .amount(draft)
            .or(most.clone().filter(|_| matches!(self.low.absent, Absent::LikeTheLimit)));
        (least.map_or(!floor.is_zero(), |least| least < *floor), most.is_some_and(|most| most < *floor))
    }

    pub fn hold(&self, draft: &mut Draft, floor: &Quantity) -> Result<(), Stop> {
        if self.is_below(draft, floor) == (false, false) {
            return Ok(());
        }
        self.put_in_order(draft);
        let (low, high) = self.is_below(draft, floor);
        let mut below = low.then_some(&self.low).into_iter().chain(self.high.iter().filter(|_| high));
        below.try_for_each(|field| draft.write(&field.place, Some(field.encode(floor)), field.meaning))
    }
}
