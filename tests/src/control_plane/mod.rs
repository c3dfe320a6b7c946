//! A real Kubernetes control plane, and the chart installed on it.

mod client;
mod embedded;
mod https;
mod kubelet;
mod kubewarden;
pub mod objects;
mod plane;
mod recipe;
mod release;
mod service;
mod stand_in;

pub use client::Client;
pub use kubelet::Kubelet;
pub use kubewarden::RealKubewarden;
pub use plane::ControlPlane;
pub use recipe::Recipe;
pub use release::Release;
pub use stand_in::StandIn;
