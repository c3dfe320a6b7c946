//! What the waker and the hooks ask of the API server, on top of kube. An owner can give an object megabytes of
//! metadata, so every answer is read in bounded memory.

mod body;
mod lean;
mod listing;
mod pace;
mod resource;
mod watcher;

pub use lean::Lean;
pub use listing::{Listable, Listing};
pub use pace::Pace;
pub use resource::{Resource, title};
pub use watcher::{Event, watch};
