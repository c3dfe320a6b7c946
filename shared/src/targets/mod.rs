//! The inventory that target-selector and placement-validator share.

mod inventory;
mod listed;
mod load;
mod maintenance;
mod metadata;
mod presets;
mod rank;
mod reassign;
mod target;

pub use inventory::{Inventory, KEYS, Survey};
pub use load::LoadSources;
pub use maintenance::{Maintenance, PlanId};
pub use rank::Spread;
pub use reassign::asks_to_reassign;
pub use target::{Target, TargetId};
