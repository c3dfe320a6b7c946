//! Rules: which requests they apply to, and when.

mod aim;
mod clock;
mod evaluation;
mod list;
pub mod objects;
mod observed;
mod partial;
mod passing;
mod scope;
mod status;
pub mod timed;

pub use aim::Aim;
pub use clock::{Clock, EVALUATE_AT_WARNING};
pub use evaluation::{Evaluation, InForce, Undecided};
pub use list::Rules;
pub use observed::{Observed, Unmatched};
pub use scope::{SCOPED, Scope, Scoped, read_scope};
