//! Objects and policies, from files or from a cluster.

pub mod catalog;
pub mod documents;
pub mod field_types;
mod folders;
mod json_text;
pub mod kinds;
mod kubeconfig;
pub mod live;
pub mod packed;
pub mod policies;
pub mod sources;
pub(crate) mod yaml;
