//! A container's resources, as a floor sees them.

use wherewhen_shared::baseline::{Meaning, Place};

use crate::bounds::{Absent, Bound, Bounds};

pub const RESOURCES: [&str; 2] = ["cpu", "memory"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Container {
    pub name: String,
    pub is_init: bool,
}

/// Where one container's amounts are kept.
pub struct Amounts {
    pub base: Place,
    pub low: (&'static str, Absent),
    pub high: &'static str,
}

impl Container {
    /// One for each of [`RESOURCES`].
    pub fn bounds(&self, Amounts { base, low: (low, absent), high }: Amounts) -> [Bounds; 2] {
        RESOURCES.map(|resource| Bounds {
            title: format!("{resource} of {}", self.name),
            low: Bound::new(base.keys(&[low, resource]), Meaning::Quantity, absent),
            high: Some(Bound::new(base.keys(&[high, resource]), Meaning::Quantity, Absent::Unbounded)),
            idle: None,
        })
    }
}
