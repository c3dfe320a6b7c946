//! Rules: which requests they apply to, and when.

mod aim;
mod body;
mod clock;
mod evaluation;
mod list;
pub mod objects;
mod observed;
mod overriding;
mod partial;
mod reader;
#[doc(hidden)]
pub mod released;
mod schema;
mod scope;
mod set;
mod status;
mod stored;

pub use aim::Aim;
pub use body::{ObjectForm, ObjectOptions, RuleBody, RuleOptions, WhenInvalid};
pub use clock::{Clock, EVALUATE_AT_WARNING};
pub use evaluation::{Evaluation, InForce, Undecided};
pub use list::Rules;
pub use observed::{Observed, Unmatched};
#[doc(hidden)]
pub use released as timed;
pub use schema::{OVERRIDES, RuleShape, SUSPENSION, timed_settings};
pub use scope::{SCOPED, Scope, Scoped, read_scope, with_grace};
pub use set::RuleSet;
