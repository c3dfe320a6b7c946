//! The chart's life under real Helm. `make e2e` runs each scenario with the stand-in for Kubewarden, and
//! `make interop` with the real one.

mod cluster;
pub mod scenarios;
mod traffic;

pub use cluster::{CHART, Cluster};
