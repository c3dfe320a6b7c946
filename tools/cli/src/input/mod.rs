//! Objects and policies, from files or from a cluster.

pub mod catalog;
pub mod documents;
pub mod kinds;
pub mod kubeconfig;
pub mod live;
pub mod packed;
pub mod policies;
pub(crate) mod yaml;
