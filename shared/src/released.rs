//! Paths that a release has offered, and that therefore stay.

pub use crate::admission::{driver, guest, locator};
pub use crate::kubernetes::{cluster, quantity, request, selector};
pub use crate::reading as input;
pub use crate::rules::objects as rule_objects;
pub use crate::text::{keys, limits, message, names};

pub mod timed {
    pub use crate::rules::timed::{Effect, KEYS, TimeRule, TimeSettings};
    pub use crate::rules::{EVALUATE_AT_WARNING, Evaluation, InForce};
}
