//! Velero and OADP node selection. The `velero` setting compiles to ordinary rules.

mod application;
mod config_map;
mod configuration;
mod maintenance;
mod setting;

pub use application::decide_application;
pub use setting::Velero;
