//! What we claim about Kubernetes, on a real control plane. `make e2e` runs these.

mod edges;
mod examples;
mod explain;
mod faults;
mod fields;
mod freeze;
mod lifecycle;
mod load;
mod nights;
mod outage;
mod owners;
mod placement;
mod pools;
mod prometheus;
mod reach;
mod requests;
mod sample;
mod sleep;
mod support;
mod team_hours;
mod windows;
mod writers;
