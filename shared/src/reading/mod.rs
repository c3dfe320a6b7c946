//! From loose JSON to strict types.

mod faults;
mod input;

pub use faults::{Fault, Faults};
pub use input::{Deferred, Input, Reading};
