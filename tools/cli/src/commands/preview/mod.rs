//! `wherewhen preview`.

mod admission;
mod report;
mod run;

pub use run::run;
