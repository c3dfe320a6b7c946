//! From a payload to a response: what a policy is given, and what it gives back.

mod configured;
mod context;
mod decision;
mod described;
pub mod driver;
pub mod guest;
pub mod locator;
mod pause;
mod policy;
mod refusal;
mod released;
mod response;
mod timetable;
mod trace;

pub use context::{Context, Install, Listed};
pub use decision::Decision;
#[doc(hidden)]
pub use described::SettingsWarning as Doubt;
pub use described::{Described, SettingsWarning};
pub use policy::{OnError, Policy};
pub use refusal::Refusal;
pub use timetable::{Timetable, Timing};
pub use trace::{Considered, Ground, RuleId, Standing, Trace};
