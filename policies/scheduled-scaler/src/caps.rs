//! What the lowering rules in force come to, on one object.

use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::rules::InForce;

use crate::floors::Floors;
use crate::kinds::{Scalable, Sleep};
use crate::lowering::Lowering;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cap<'r> {
    pub amount: Quantity,
    pub rule: &'r str,
}

#[derive(Clone, Default)]
pub struct Caps<'r> {
    /// On a workload's replicas, or an autoscaler's minimum.
    pub least: Option<Cap<'r>>,
    pub most: Option<Cap<'r>>,
    /// The first rule that puts it to sleep.
    pub sleep: Option<&'r str>,
}

impl<'r> Caps<'r> {
    /// The lowest ceiling wins.
    pub fn of(rules: &'r [InForce<'_, Floors<'_>>], scalable: &Scalable<'_>) -> Self {
        let mut caps = Self::default();
        for InForce { name: rule, effect, .. } in rules {
            let lower = |cap: &mut Option<Cap<'r>>, amount: Option<&Quantity>| {
                *cap = cap
                    .take()
                    .into_iter()
                    .chain(amount.map(|amount| Cap { amount: amount.clone(), rule }))
                    .min();
            };
            match &effect.lowering {
                Some(Lowering::Sleep) => {
                    caps.sleep = caps.sleep.or(Some(rule));
                    lower(&mut caps.least, (scalable.sleep == Sleep::AtZero).then(Quantity::zero).as_ref());
                }
                Some(Lowering::Ceiling { replicas, min_replicas }) => {
                    lower(&mut caps.least, min_replicas.as_ref());
                    lower(&mut caps.least, replicas.as_ref());
                    lower(&mut caps.most, replicas.as_ref());
                }
                None => {}
            }
        }
        caps
    }

    pub fn is_empty(&self) -> bool {
        self.least.is_none() && self.sleep.is_none()
    }

    /// And then the highest floor beats it.
    pub fn above(mut self, floor: Option<&Quantity>) -> Self {
        if let Some(floor) = floor {
            self.sleep = None;
            for cap in [&mut self.least, &mut self.most].into_iter().flatten() {
                cap.amount = floor.max(&cap.amount).clone();
            }
        }
        self
    }
}

/// Whether it is a StatefulSet whose volumes go with its replicas.
pub fn would_lose_volumes(object: Json<'_>) -> bool {
    object.at(&["spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"]).as_str() == Some("Delete")
}
