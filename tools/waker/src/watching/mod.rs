//! Watches, and the little that the waker keeps of what they show.

mod labels;
mod namespaces;
mod object;
mod policies;
mod record;
mod requests;
mod resources;
pub mod streams;
mod view;

pub use labels::KeptLabels;
pub use object::{InstallState, InstallStatus, Key, Object, RuleObject, RuleTag, hash};
pub use record::RecordBrief;
pub use requests::Requests;
pub use view::{Recipients, View};
