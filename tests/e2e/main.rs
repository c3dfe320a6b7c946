//! What we claim about Kubernetes, on a real control plane. `make e2e` runs these.

mod edges;
mod examples;
mod faults;
mod lifecycle;
mod owners;
mod placement;
mod pools;
mod sleep;
mod support;
mod windows;
mod writers;
