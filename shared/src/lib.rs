//! What the wherewhen policies have in common. Each folder imports only from those above it in the
//! table in `docs/design.md`.

pub mod admission;
pub mod baseline;
pub mod contract;
pub mod json;
pub mod kubernetes;
pub mod reading;
mod released;
pub mod rules;
pub mod schedule;
pub mod targets;
pub mod text;

pub use admission::{Context, Decision, Described, Listed, OnError, Policy, Refusal};
#[doc(hidden)]
pub use released::*;
pub use text::Stop;
