//! What the policy knows about each kind: which fields it may write, and what they mean.

pub mod autoscalers;
mod field;
pub mod known;
mod layout;
mod list_item;
pub mod presets;
mod scale_target;

pub use field::Field;
pub use layout::{Asleep, Autoscaler, Containers, Layout, Quirk, Scaling, Switch};
pub use list_item::ListItems;
pub use scale_target::ScaleTarget;
