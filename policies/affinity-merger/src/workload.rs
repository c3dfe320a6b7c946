//! Which objects hold a pod, and what is done with each.

use wherewhen_shared::json::Json;
use wherewhen_shared::request::{Request, annotation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Merge,
    /// A DaemonSet's controller picks nodes from the template, so the template itself must change.
    MergeWithBaseline,
    /// Changing a template would be GitOps drift and a rollout. Its pods are merged when they come.
    Check,
}

pub struct Workload<'a> {
    pub treatment: Treatment,
    /// The pod or pod template, and the way to it.
    pub template: Json<'a>,
    pub path: &'static [&'static str],
}

impl<'a> Workload<'a> {
    /// `None` for a request that is left untouched.
    pub fn of(request: &Request<'a>) -> Option<Self> {
        const TEMPLATE: &[&str] = &["spec", "template"];
        let (treatment, path): (_, &[&str]) = match (request.group, request.kind) {
            // A stored pod's node selection is immutable.
            ("", "Pod") if request.old.is_some() || is_already_placed(request) => return None,
            ("", "Pod") => (Treatment::Merge, &[]),
            ("apps", "DaemonSet") => (Treatment::MergeWithBaseline, TEMPLATE),
            _ if request.is_controlled_replica_set() => return None,
            ("apps", "Deployment" | "StatefulSet" | "ReplicaSet")
            | ("batch", "Job")
            | ("", "ReplicationController") => (Treatment::Check, TEMPLATE),
            ("batch", "CronJob") => (Treatment::Check, &["spec", "jobTemplate", "spec", "template"]),
            _ => return None,
        };
        let template = request.object.at(path);
        let checked_before =
            treatment == Treatment::Check && request.old.is_some_and(|old| old.at(path).same_as(template));
        (template.is_object() && !checked_before).then_some(Self { treatment, template, path })
    }
}

/// Anyone can write an owner reference or the mirror annotation, so the sender must fit too.
fn is_already_placed(request: &Request<'_>) -> bool {
    let owned_by_daemon_set = request
        .object
        .at(&["metadata", "ownerReferences"])
        .items()
        .any(|owner| owner.get("kind").as_str() == Some("DaemonSet"));
    let is_mirror = annotation(request.object, "kubernetes.io/config.mirror").is_some();
    match request.user() {
        None => owned_by_daemon_set || is_mirror,
        Some(
            "system:serviceaccount:kube-system:daemon-set-controller" | "system:kube-controller-manager",
        ) => owned_by_daemon_set,
        Some(_) => is_mirror && request.user_is_in("system:nodes"),
    }
}
