//! Changes that can be taken back. Each request goes: take back, apply, record.
//!
//! For example, an owner has `size: 2`, and a rule asks for 9 at night. At dusk there is nothing to take back, so
//! the policy writes 9 and records `size: {was: 2, wrote: 9}` in an annotation. Every later request first takes
//! that back, if the field still holds 9, and so decides from the owner's 2. If the owner writes 4 meanwhile, there
//! is again nothing to take back, and 4 is recorded. At dawn no rule applies, so the owner's value stays.

mod draft;
pub mod guard;
mod meaning;
mod other_instances;
mod place;
mod records;
mod released;
mod settle;

pub use draft::Draft;
pub use meaning::Meaning;
pub use place::Place;
pub use records::Records;
#[doc(hidden)]
pub use released::{Marks, Stored};
pub use settle::{Change, FieldState, Managed, Owners, Wanted, warn_of_other_instance};

pub use crate::contract::Entry;
