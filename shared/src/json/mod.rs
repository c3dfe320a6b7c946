//! Reading JSON in place, and changing it without touching what is not edited.

mod edits;
mod parse;
mod path;
mod sift;
mod view;

pub use edits::Edits;
pub use parse::{Document, SyntaxError};
pub use path::Step;
pub use view::{Json, text_at};
