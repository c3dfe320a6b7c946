//! Reading the cluster.

#[cfg(target_arch = "wasm32")]
mod host;
mod query;
mod snapshot;

#[cfg(target_arch = "wasm32")]
pub(crate) use host::Host;
pub use query::{Cluster, Kind, Query};
pub use snapshot::Snapshot;
