//! The kinds that can be floored or lowered. A new one is a row in [`KINDS`], and `make generate`.

use wherewhen_shared::baseline::Meaning;
use wherewhen_shared::contract::Resource;

use crate::bounds::Absent;

pub struct Row {
    pub resource: Resource,
    /// Whether the policy is sent it unless the settings say otherwise.
    pub is_sent_by_default: bool,
    pub scalable: Scalable<'static>,
}

/// The fields of a kind that rules act on.
#[derive(Clone, Copy)]
pub struct Scalable<'k> {
    pub least: Option<Count<'k>>,
    /// Only an autoscaler has one.
    pub most: Option<Count<'k>>,
    /// A count below the least, for when there is no work.
    pub idle: Option<Count<'k>>,
    /// The lowest that a ceiling may put the least count. `None` for a kind that takes no ceiling.
    pub lowest: Option<u32>,
    pub sleep: Sleep<'k>,
    /// Annotations that make its controller ignore the counts.
    pub paused_by: &'static [&'static str],
    pub containers: Containers,
}

/// A field that counts replicas.
#[derive(Clone, Copy)]
pub struct Count<'k> {
    /// Its id in stored baselines.
    pub name: &'static str,
    pub path: &'k [&'k str],
    pub meaning: Meaning,
    pub absent: Absent,
}

/// How a kind is put to sleep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sleep<'k> {
    Never,
    AtZero,
    /// The flag at this path is set.
    ByFlag(&'k [&'k str]),
    /// The text at this path is "0".
    PausedAtZero(&'k [&'k str]),
}

/// Where a kind keeps its containers' resources.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Containers {
    None,
    InPodTemplate,
    InResourcePolicy,
}

const fn count<'k>(name: &'static str, path: &'k [&'k str], absent: Absent) -> Option<Count<'k>> {
    Some(Count { name, path, meaning: Meaning::Count, absent })
}

const NOTHING: Scalable<'static> = Scalable {
    least: None,
    most: None,
    idle: None,
    lowest: None,
    sleep: Sleep::Never,
    paused_by: &[],
    containers: Containers::None,
};

const WORKLOAD: Scalable<'static> = Scalable::counted(&["spec", "replicas"], Absent::Is("1"));
const WITH_TEMPLATE: Scalable<'static> = Scalable { containers: Containers::InPodTemplate, ..WORKLOAD };
const PAUSED_REPLICAS: &str = "autoscaling.keda.sh/paused-replicas";

pub const AUTOSCALER: Resource =
    Resource::new("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers").pinned();
pub const TORTOISE: Resource =
    Resource::new("autoscaling.mercari.com/v1beta3", "Tortoise", "tortoises").pinned();

pub const KINDS: &[Row] = &[
    Row {
        resource: AUTOSCALER,
        is_sent_by_default: true,
        scalable: Scalable {
            least: count("minReplicas", &["spec", "minReplicas"], Absent::Is("1")),
            most: count("maxReplicas", &["spec", "maxReplicas"], Absent::Unbounded),
            lowest: Some(1),
            ..NOTHING
        },
    },
    Row {
        resource: Resource::new("keda.sh/v1alpha1", "ScaledObject", "scaledobjects"),
        is_sent_by_default: false,
        scalable: Scalable {
            least: count("minReplicaCount", &["spec", "minReplicaCount"], Absent::Is("0")),
            most: count("maxReplicaCount", &["spec", "maxReplicaCount"], Absent::Is("100")),
            idle: count("idleReplicaCount", &["spec", "idleReplicaCount"], Absent::Unbounded),
            lowest: Some(0),
            sleep: Sleep::PausedAtZero(&["metadata", "annotations", PAUSED_REPLICAS]),
            paused_by: &[PAUSED_REPLICAS, "autoscaling.keda.sh/paused"],
            ..NOTHING
        },
    },
    Row { resource: Resource::DEPLOYMENT, is_sent_by_default: true, scalable: WITH_TEMPLATE },
    Row { resource: Resource::STATEFUL_SET, is_sent_by_default: true, scalable: WITH_TEMPLATE },
    Row {
        resource: Resource::new("argoproj.io/v1alpha1", "Rollout", "rollouts"),
        is_sent_by_default: false,
        scalable: WORKLOAD,
    },
    Row {
        resource: Resource::CRON_JOB,
        is_sent_by_default: false,
        scalable: Scalable::suspended_by(&["spec", "suspend"]),
    },
    Row {
        resource: TORTOISE,
        is_sent_by_default: false,
        scalable: Scalable {
            least: Some(Count {
                name: "minReplicas",
                path: &["metadata", "annotations", "autoscaling.mercari.com/scheduledscaling-min-replicas"],
                meaning: Meaning::Text,
                absent: Absent::Is("0"),
            }),
            most: count("maxReplicas", &["spec", "maxReplicas"], Absent::Unbounded),
            containers: Containers::InResourcePolicy,
            ..NOTHING
        },
    },
];

pub fn resources(is_wanted: fn(&Row) -> bool) -> Vec<Resource> {
    KINDS.iter().filter(|row| is_wanted(row)).map(|row| row.resource).collect()
}

pub fn sent_by_default() -> Vec<Resource> {
    resources(|row| row.is_sent_by_default)
}

pub fn that_can_sleep() -> Vec<Resource> {
    resources(|row| row.scalable.sleep != Sleep::Never)
}

pub fn row_of(group: &str, kind: &str) -> Option<&'static Row> {
    KINDS.iter().find(|row| row.resource.kind == kind && row.resource.group() == group)
}

impl<'k> Scalable<'k> {
    pub const fn counted(path: &'k [&'k str], absent: Absent) -> Self {
        Self { least: count("replicas", path, absent), lowest: Some(0), sleep: Sleep::AtZero, ..NOTHING }
    }

    pub const fn suspended_by(path: &'k [&'k str]) -> Self {
        Self { sleep: Sleep::ByFlag(path), ..NOTHING }
    }

    pub fn counts(&self) -> impl Iterator<Item = &Count<'k>> {
        self.least.iter().chain(&self.most).chain(&self.idle)
    }
}
