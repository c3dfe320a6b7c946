//! An autoscaler: its minimum and maximum, and the workload that it scales.

mod counts;
mod target;

pub use counts::{apply, lowest_min};
pub use target::Target;
