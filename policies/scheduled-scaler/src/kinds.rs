//! The kinds that can be floored. A new one is a row in [`KINDS`], and `make generate`.

use wherewhen_shared::baseline::Meaning;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::kubernetes::request::Request;

use crate::bounds::Absent;

#[derive(Clone, Copy)]
pub struct Scalable {
    pub resource: Resource,
    pub least: Count,
    pub most: Option<Count>,
    /// A count below the least, for when there is no work.
    pub idle: Option<Count>,
    /// Annotations that make its controller ignore the counts.
    pub paused_by: &'static [&'static str],
    pub containers: Containers,
    /// Whether every cluster has it, so that the policy is sent it unless the settings say otherwise.
    pub is_built_in: bool,
}

/// A field that counts replicas.
#[derive(Clone, Copy)]
pub struct Count {
    /// Its id in stored baselines.
    pub name: &'static str,
    pub path: &'static [&'static str],
    pub meaning: Meaning,
    pub absent: Absent,
}

/// Where a kind keeps its containers' resources.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Containers {
    None,
    InPodTemplate,
    InResourcePolicy,
}

const fn count(name: &'static str, path: &'static [&'static str], absent: Absent) -> Count {
    Count { name, path, meaning: Meaning::Count, absent }
}

const fn workload(resource: Resource) -> Scalable {
    Scalable {
        resource,
        least: count("replicas", &["spec", "replicas"], Absent::Is("1")),
        most: None,
        idle: None,
        paused_by: &[],
        containers: Containers::InPodTemplate,
        is_built_in: true,
    }
}

pub const AUTOSCALER: Resource =
    Resource::new("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers").pinned();
pub const TORTOISE: Resource =
    Resource::new("autoscaling.mercari.com/v1beta3", "Tortoise", "tortoises").pinned();

pub const KINDS: &[Scalable] = &[
    Scalable {
        resource: AUTOSCALER,
        least: count("minReplicas", &["spec", "minReplicas"], Absent::Is("1")),
        most: Some(count("maxReplicas", &["spec", "maxReplicas"], Absent::Unbounded)),
        idle: None,
        paused_by: &[],
        containers: Containers::None,
        is_built_in: true,
    },
    Scalable {
        resource: Resource::new("keda.sh/v1alpha1", "ScaledObject", "scaledobjects"),
        least: count("minReplicaCount", &["spec", "minReplicaCount"], Absent::Is("0")),
        most: Some(count("maxReplicaCount", &["spec", "maxReplicaCount"], Absent::Is("100"))),
        idle: Some(count("idleReplicaCount", &["spec", "idleReplicaCount"], Absent::Unbounded)),
        paused_by: &["autoscaling.keda.sh/paused-replicas", "autoscaling.keda.sh/paused"],
        containers: Containers::None,
        is_built_in: false,
    },
    workload(Resource::DEPLOYMENT),
    workload(Resource::STATEFUL_SET),
    Scalable {
        resource: TORTOISE,
        least: Count {
            name: "minReplicas",
            path: &["metadata", "annotations", "autoscaling.mercari.com/scheduledscaling-min-replicas"],
            meaning: Meaning::Text,
            absent: Absent::Is("0"),
        },
        most: Some(count("maxReplicas", &["spec", "maxReplicas"], Absent::Unbounded)),
        idle: None,
        paused_by: &[],
        containers: Containers::InResourcePolicy,
        is_built_in: false,
    },
];

impl Scalable {
    pub fn of(request: &Request<'_>) -> Option<&'static Self> {
        KINDS.iter().find(|row| row.resource.kind == request.kind && row.resource.group() == request.group)
    }

    pub fn by_kind() -> Vec<(&'static str, &'static Self)> {
        KINDS.iter().map(|row| (row.resource.kind, row)).collect()
    }

    pub fn built_in() -> Vec<Resource> {
        KINDS.iter().filter(|row| row.is_built_in).map(|row| row.resource).collect()
    }

    pub fn counts(&self) -> impl Iterator<Item = &Count> {
        [&self.least].into_iter().chain(&self.most).chain(&self.idle)
    }
}
