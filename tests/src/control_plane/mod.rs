//! A real Kubernetes control plane, and the chart installed on it.

mod client;
pub mod objects;
mod plane;
mod release;
mod webhook;

pub use client::Client;
pub use plane::ControlPlane;
pub use release::Release;
