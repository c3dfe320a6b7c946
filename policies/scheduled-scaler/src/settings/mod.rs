//! The policy's settings, and the rules in them.

mod exclude;
pub mod floors;
mod lowering;
pub mod own_kinds;
pub mod refs;
pub mod warnings;

pub use floors::{Floors, Settings};
pub use lowering::Lowering;
pub use own_kinds::Kinds;
