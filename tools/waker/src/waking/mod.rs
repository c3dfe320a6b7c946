//! The requests that the waker sends about an object.

mod api;
mod job;

pub use api::{Api, Failure, Reply};
pub use job::{Finding, Job, Outcome, Task};
