//! What can be read from an object alone.

pub mod autoscalers;
pub mod difference;
pub mod object;
