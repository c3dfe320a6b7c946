//! `wherewhen preview`.

mod admission;
pub mod pods;
mod report;
mod run;

pub use run::run;
