//! What the wherewhen policies have in common. `docs/design.md` shows how the parts fit.

pub mod baseline;
pub mod cluster;
mod context;
pub mod driver;
pub mod guest;
pub mod input;
pub mod json;
pub mod keys;
pub mod limits;
pub mod locator;
pub mod message;
pub mod names;
mod policy;
pub mod quantity;
pub mod request;
mod response;
pub mod rule_objects;
pub mod rules;
pub mod schedule;
pub mod selector;
pub mod targets;
pub mod timed;

pub use context::{Context, Listed};
pub use policy::{Decision, OnError, Policy, Stop};
