//! Words, colours and JSON.

pub mod shell;
pub mod style;
pub mod words;
