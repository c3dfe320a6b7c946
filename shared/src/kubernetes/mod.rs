//! Kubernetes' own notions.

pub mod cluster;
pub mod quantity;
pub mod request;
pub mod selector;
