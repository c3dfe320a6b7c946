//! `wherewhen preview`.

mod admission;
mod pods;
mod report;
mod run;

pub use run::run;
