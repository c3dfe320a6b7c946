//! Which objects hold a pod, and what is done with each.

use wherewhen_shared::contract::Resource;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::{Request, annotation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Merge,
    /// A DaemonSet's controller picks nodes from the template, so the template itself must change.
    MergeWithBaseline,
    /// Changing a template would be GitOps drift and a rollout. Its pods are merged when they come.
    Check,
    /// As [`Self::Check`], but its pods can be replaced at a rule's edges.
    CheckAndRoll,
    /// A stored pod's node selection is immutable, but tolerations can be added to it.
    CheckTolerations,
}

pub struct WorkloadKind {
    pub resource: Resource,
    treatment: Treatment,
    path: &'static [&'static str],
}

const TEMPLATE: &[&str] = &["spec", "template"];

const fn checked(resource: Resource) -> WorkloadKind {
    WorkloadKind { resource, treatment: Treatment::Check, path: TEMPLATE }
}

pub const KINDS: &[WorkloadKind] = &[
    WorkloadKind { resource: Resource::POD, treatment: Treatment::Merge, path: &[] },
    WorkloadKind { treatment: Treatment::MergeWithBaseline, ..checked(Resource::DAEMON_SET) },
    WorkloadKind { treatment: Treatment::CheckAndRoll, ..checked(Resource::DEPLOYMENT) },
    WorkloadKind { treatment: Treatment::CheckAndRoll, ..checked(Resource::STATEFUL_SET) },
    checked(Resource::REPLICA_SET),
    checked(Resource::REPLICATION_CONTROLLER),
    checked(Resource::JOB),
    WorkloadKind { path: &["spec", "jobTemplate", "spec", "template"], ..checked(Resource::CRON_JOB) },
];

pub struct Workload<'a> {
    pub treatment: Treatment,
    /// The pod or pod template, and the way to it.
    pub template: Json<'a>,
    pub path: &'static [&'static str],
}

impl<'a> Workload<'a> {
    /// `None` for a request that is left untouched.
    pub fn of(request: &Request<'a>) -> Option<Self> {
        let &WorkloadKind { treatment, path, .. } = KINDS
            .iter()
            .find(|row| row.resource.kind == request.kind && row.resource.group() == request.group)?;
        let treatment = match treatment {
            Treatment::Merge if request.old.is_some() => Treatment::CheckTolerations,
            Treatment::Merge if is_already_placed(request) => return None,
            _ if request.is_controlled_replica_set() => return None,
            treatment => treatment,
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
