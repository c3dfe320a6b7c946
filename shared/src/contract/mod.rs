//! How a policy describes itself. `make generate` writes the CRDs, the chart's catalog and schema,
//! the metadata and the manual's tables from this. A module holds only the keys.

mod family;
mod field;
mod guarded;
mod need;
mod policy;
mod probe;
mod resource;

pub use family::Family;
pub use field::{Field, Fields, Schema, Shape};
pub use guarded::Guarded;
pub use need::{Companion, Need, Then, When};
pub use policy::{Contract, Listing, PlacedNeed, Reach, RuleObjects, Sent};
pub use probe::Answer;
pub use resource::Resource;
