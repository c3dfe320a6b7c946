//! What the waker tells others: Events, metrics, and the status of rule objects.

mod events;
mod metrics;
mod observed;
mod outbox;
mod savings;
pub mod serve;
mod status;

pub use events::Notice;
pub use metrics::Metrics;
pub use outbox::Outbox;
pub use status::{StatusIndex, StatusPatch};
