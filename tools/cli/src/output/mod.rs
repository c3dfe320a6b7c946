//! Words, colours and JSON.

pub mod style;
pub mod words;
