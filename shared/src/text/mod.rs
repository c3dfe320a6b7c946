//! Names, limits and messages.

pub mod keys;
pub mod limits;
pub mod message;
pub mod names;
mod stop;

pub use stop::Stop;
