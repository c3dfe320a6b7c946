//! What we claim about other projects, with their real programs and CRDs. `make interop` runs these.

mod argocd;
mod argocd_sync;
mod crds;
mod flux;
mod gitops;
mod keda;
mod kube_green;
mod kubewarden;
mod landscaper;
mod support;
mod tortoise;
