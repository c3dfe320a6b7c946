//! Changes that can be taken back. Each request goes: take back, apply, record.

mod draft;
pub mod guard;
mod meaning;
mod place;
mod record;
mod records;
mod rivals;
mod settle;
mod stored;

pub use draft::Draft;
pub use meaning::Meaning;
pub use place::Place;
pub use record::Entry;
pub use records::{RecordView, Records};
pub use settle::{Change, Managed, Owners};
pub use stored::{Marks, Stored};
