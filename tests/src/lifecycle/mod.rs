//! The chart's life. `make e2e` runs each scenario under Helm with the stand-in for Kubewarden. `make interop` has
//! the real Kubewarden, and runs those of `any_installer` under Argo CD and Flux too.

pub mod any_installer;
mod cluster;
mod installer;
pub mod scenarios;
mod shop;
mod traffic;

pub use cluster::{CHART, Cluster, SECOND_RELEASE};
pub use installer::{Chart, Installer};
pub use traffic::Traffic;
