//! What we claim about Kubernetes, on a real control plane. `make e2e` runs these.

mod examples;
mod faults;
mod lifecycle;
mod owners;
mod placement;
mod support;
mod windows;
mod writers;
