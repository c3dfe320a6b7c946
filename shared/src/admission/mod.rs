//! From a payload to a response: what a policy is given, and what it gives back.

mod configured;
mod context;
mod decision;
mod described;
pub mod driver;
pub mod guest;
pub mod locator;
mod on_error;
mod policy;
mod response;
mod timetable;
mod trace;

pub use context::{Context, Install, Listed};
pub use decision::Decision;
pub use described::{Described, Doubt};
pub use on_error::OnError;
pub use policy::Policy;
pub use timetable::{Timetable, Timing};
pub use trace::{Considered, Ground, RuleId, Standing, Trace};
