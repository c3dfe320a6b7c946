//! Rules: which requests they apply to, and when.

mod clock;
mod evaluation;
mod list;
pub mod objects;
mod scope;
mod status;
pub mod timed;

pub use clock::{Clock, EVALUATE_AT_WARNING};
pub use evaluation::{Evaluation, InForce};
pub use list::Rules;
pub use scope::{SCOPED, Scope, Scoped, read_scope};
