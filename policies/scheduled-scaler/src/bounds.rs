//! A minimum with its maximum, or a request with its limit: floored, capped and restored as a pair.

use serde_json::Value;
use wherewhen_shared::baseline::{Change, Managed, Meaning, Owners, Place};
use wherewhen_shared::kubernetes::quantity::Quantity;

/// What a field counts as when it is absent.
#[derive(Clone, Copy)]
pub enum Absent {
    Is(u32),
    Unbounded,
    /// A request counts as its limit, or with neither as zero.
    LikeTheLimit,
}

#[derive(Clone)]
pub struct Bound {
    pub field: Managed,
    absent: Absent,
}

#[derive(Clone)]
pub struct Bounds {
    pub title: String,
    pub low: Bound,
    pub high: Option<Bound>,
    /// A value that stands in for the minimum at times, and must be below it.
    pub idle: Option<Bound>,
}

/// A count is a quantity too, so that one comparison serves every pair.
pub fn quantity(count: u32) -> Quantity {
    Quantity::parse(&count.to_string()).unwrap_or_else(|_| Quantity::zero())
}

impl Bound {
    pub fn of(field: Managed, absent: Absent) -> Self {
        Self { field, absent }
    }

    pub fn new(place: Place, meaning: Meaning, absent: Absent) -> Self {
        Self { field: Managed { place, meaning }, absent }
    }

    pub fn amount(&self, owners: &Owners<'_>) -> Option<Quantity> {
        match (owners.get(&self.field.place), self.absent) {
            (Some(value), _) => Quantity::from_value(value),
            (None, Absent::Is(default)) => Some(quantity(default)),
            (None, _) => None,
        }
    }

    pub fn encode(&self, amount: &Quantity) -> Value {
        match amount.as_str().parse::<i32>() {
            Ok(count) if self.field.meaning == Meaning::Count => count.into(),
            _ => amount.as_str().into(),
        }
    }

    pub fn set_to(&self, amount: &Quantity) -> Change {
        Change::Override(self.field.clone(), Some(self.encode(amount)))
    }
}

impl Bounds {
    pub fn fields(&self) -> impl Iterator<Item = &Managed> {
        self.high.iter().chain([&self.low]).chain(&self.idle).map(|bound| &bound.field)
    }

    pub fn is_restored(&self, owners: &Owners<'_>) -> bool {
        self.fields().any(|field| owners.is_restored(&field.place))
    }

    /// The instance of another install that holds any of them.
    pub fn holder<'o>(&self, owners: &'o Owners<'_>, floor: &Quantity) -> Option<&'o str> {
        let raised =
            [&self.low].into_iter().chain(&self.high).map(|bound| (bound, Some(bound.encode(floor))));
        let mut wanted = raised.chain(self.idle.iter().map(|idle| (idle, None)));
        wanted.find_map(|(bound, value)| owners.holder(&bound.field, value.as_ref()))
    }

    fn idle_change(
        &self,
        owners: &Owners<'_>,
        least: Option<&Quantity>,
        floor: Option<&Quantity>,
        lowered_to: Option<&Quantity>,
    ) -> Option<Change> {
        let idle = self.idle.as_ref()?;
        let amount = idle.amount(owners)?;
        if owners.is_restored(&idle.field.place) && least.is_some_and(|least| amount >= *least) {
            return Some(Change::Correct(idle.field.clone(), None));
        }
        let is_in_the_way =
            floor.is_some_and(|floor| amount < *floor) || lowered_to.is_some_and(|least| amount >= *least);
        is_in_the_way.then(|| Change::Override(idle.field.clone(), None))
    }

    /// What it takes to hold the floor, if there is one, and to leave the owner a valid pair.
    pub fn changes(&self, owners: &Owners<'_>, floor: Option<&Quantity>) -> Vec<Change> {
        self.changes_within(owners, floor, [None, None])
    }

    /// Likewise, under caps on the minimum and the maximum, which are not below the floor.
    pub fn changes_within(
        &self,
        owners: &Owners<'_>,
        floor: Option<&Quantity>,
        [low_cap, high_cap]: [Option<&Quantity>; 2],
    ) -> Vec<Change> {
        let mut most = self.high.as_ref().and_then(|high| high.amount(owners));
        let mut least = match (self.low.amount(owners), self.low.absent) {
            (None, Absent::LikeTheLimit) => most.clone(),
            (least, _) => least,
        };
        let mut changes = Vec::new();
        // The owner may have lowered the maximum over a minimum that was ours.
        if let (Some(high), Some(most)) = (&self.high, &most)
            && least.as_ref().is_some_and(|least| least > most)
            && self.low.field.meaning == Meaning::Count
            && owners.is_restored(&self.low.field.place)
            && !owners.is_restored(&high.field.place)
        {
            changes.push(Change::Correct(self.low.field.clone(), Some(self.low.encode(most))));
            least = Some(most.clone());
        }
        let is_under_floor = |amount: &Quantity| floor.is_some_and(|floor| amount < floor);
        let must_raise_low =
            least.as_ref().map_or(floor.is_some_and(|floor| !floor.is_zero()), is_under_floor);
        let is_touched = must_raise_low || most.iter().any(is_under_floor) || self.is_restored(owners);

        // A count that is not known can be capped only at zero.
        let low_cap = low_cap.filter(|cap| least.as_ref().map_or(cap.is_zero(), |least| least > *cap));
        changes.extend(self.idle_change(owners, least.as_ref(), floor, low_cap));
        // The owner may have raised the minimum under a maximum that was ours.
        if let (Some(high), Some(least)) = (&self.high, least)
            && is_touched
            && most.as_ref().is_some_and(|most| *most < least)
            && owners.get(&self.low.field.place).is_some()
        {
            changes.push(Change::Correct(high.field.clone(), Some(high.encode(&least))));
            most = Some(least);
        }
        changes.extend(low_cap.map(|cap| self.low.set_to(cap)));
        if let (Some(high), Some(cap)) = (&self.high, high_cap.filter(|cap| most.as_ref() > Some(*cap))) {
            changes.push(high.set_to(cap));
        }
        let Some(floor) = floor else { return changes };
        if must_raise_low {
            changes.push(self.low.set_to(floor));
        }
        if most.iter().any(is_under_floor) {
            changes.extend(self.high.iter().map(|high| high.set_to(floor)));
        }
        changes
    }
}
