//! From a payload to a response: what a policy is given, and what it gives back.

mod context;
mod decision;
mod described;
pub mod driver;
pub mod guest;
pub mod locator;
mod policy;
mod response;
mod trace;

pub use context::{Context, Listed};
pub use decision::Decision;
pub use described::Described;
pub use policy::{OnError, Policy};
pub use trace::{Considered, Ground, RuleId, Standing, Trace};
