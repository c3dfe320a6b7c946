//! What the tests and benchmarks share. They run the files in `dist/`, so start them through `make`.

pub mod chart;
pub mod control_plane;
pub mod lifecycle;
pub mod policy;
pub mod policy_server;
pub mod process;
pub mod registry;
mod support;
pub mod workloads;

pub use support::*;
