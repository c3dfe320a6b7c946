//! What the CLI, the waker and the hooks know of the policies that are installed in a cluster.

mod annotations;
mod policy;
mod webhook;

pub use annotations::{
    InstallAnnotations, InstallId, dependency, is_bookkeeping, is_due_time, shows_an_install,
};
pub use policy::{ClusterAdmissionPolicy, Grant, Spec};
pub use webhook::{Request, Sent, Subject, Webhook, split_resource};
