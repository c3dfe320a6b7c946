//! What the waker and the CLI need to know of a kind of autoscaler. The policy that acts on the kind says it.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::resource::Resource;

pub struct AutoscalerKind {
    pub resource: Resource,
    /// The JSON pointer of its reference to the workload.
    pub target_ref: &'static str,
    /// The replicas that it lets the workload have. `None` if another autoscaler decides those.
    pub replicas: fn(&Value) -> Option<RangeInclusive<f64>>,
    /// `None` if it leaves a workload at 0 alone.
    pub from_zero: Option<FromZero>,
    /// Whether its controller copies all its annotations to the objects that it makes.
    pub copies_annotations: bool,
    /// The resource whose objects a rule finds through this one's status, which no watch of metadata shows.
    pub names_in_status: Option<Resource>,
}

/// A controller that scales a sleeping workload up again.
pub struct FromZero {
    pub controller: &'static str,
    /// How the name of its field manager begins.
    pub manager: &'static str,
    pub is_paused: fn(&Value) -> bool,
}
