//! How a policy describes itself. `make generate` writes the CRDs, the chart's catalog and schema,
//! the metadata and the manual's tables from this. A module holds only the keys.

mod autoscaler;
mod field;
mod gate;
mod guarded;
mod need;
mod policy;
mod probe;
mod record;
mod record_spec;
mod released;
mod resource;

pub use autoscaler::{AutoscalerKind, FromZero};
pub use field::{Field, Fields, Schema, Shape};
pub use gate::Gate;
pub use guarded::Guarded;
pub use need::{Companion, Need, Then, When};
pub use policy::{Contract, Listing, PlacedNeed, Placement, Reach, RuleObjects, Sent, WrittenFields};
pub use probe::{ProbeAnswer, RequestChange};
pub use record::{Entry, Record};
pub use record_spec::{Condition, ManualScale, Overrides, RecordSpec};
#[doc(hidden)]
pub use released::{Answer, Family};
pub use resource::Resource;
