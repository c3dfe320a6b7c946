//! The inventory that target-selector and placement-validator share.

mod inventory;
mod listed;
mod presets;
mod rank;
mod target;

pub use inventory::{Inventory, KEYS};
pub use rank::Spread;
pub use target::{Target, TargetId};
