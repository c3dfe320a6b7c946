//! The policy's settings, and the rules in them.

pub mod doubts;
pub mod floors;
mod lowering;
pub mod own_kinds;
pub mod refs;

pub use floors::Floors;
pub use lowering::Lowering;
