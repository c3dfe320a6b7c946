//! The kinds that the policy acts on without being told. A new one is a row in [`KINDS`], and `make generate`.

use wherewhen_shared::contract::Resource;
use wherewhen_shared::json::Step::{self, Key};

use super::field::{Field, Type};
use super::layout::{Asleep, Autoscaler, Containers, Layout, Quirk, Scaling, Switch};
use crate::record;

pub struct Row {
    pub resource: Resource,
    /// Whether the policy is sent it unless the settings say otherwise.
    pub is_sent_by_default: bool,
    pub layout: Layout<'static>,
}

pub const AUTOSCALER: Resource =
    Resource::new("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers").pinned();
pub const SCALED_OBJECT: Resource = Resource::new("keda.sh/v1alpha1", "ScaledObject", "scaledobjects");
pub const ROLLOUT: Resource = Resource::new("argoproj.io/v1alpha1", "Rollout", "rollouts");
pub const TORTOISE: Resource =
    Resource::new("autoscaling.mercari.com/v1beta3", "Tortoise", "tortoises").pinned();

/// How the names of its field managers begin.
pub const KEDA_MANAGER: &str = "keda";
pub const KEDA_PAUSED: &str = "autoscaling.keda.sh/paused";
pub const KEDA_PAUSED_REPLICAS: &str = "autoscaling.keda.sh/paused-replicas";

pub const WORKLOAD: Layout<'static> = Layout::counted(&[Key("spec"), Key("replicas")], Some(1));
const WITH_TEMPLATE: Layout<'static> = Layout { containers: Containers::InPodTemplate, ..WORKLOAD };
const MAX_REPLICAS: Field<'static> = Field::count("maxReplicas", &[Key("spec"), Key("maxReplicas")], None);

pub const fn suspended_by<'k>(path: &'k [Step<'k>]) -> Switch<'k> {
    Switch { field: Field::new(record::SUSPEND, path, Type::Flag), asleep: Asleep::Flag(true) }
}

pub const KINDS: &[Row] = &[
    Row {
        resource: AUTOSCALER,
        is_sent_by_default: true,
        layout: Layout {
            scaling: Scaling::Autoscaler(Autoscaler {
                min: Field::count("minReplicas", &[Key("spec"), Key("minReplicas")], Some(1)),
                max: MAX_REPLICAS,
                idle: None,
                lowest_min: Some(1),
            }),
            ..Layout::NOTHING
        },
    },
    Row {
        resource: SCALED_OBJECT,
        is_sent_by_default: false,
        layout: Layout {
            scaling: Scaling::Autoscaler(Autoscaler {
                min: Field::count("minReplicaCount", &[Key("spec"), Key("minReplicaCount")], Some(0)),
                max: Field::count("maxReplicaCount", &[Key("spec"), Key("maxReplicaCount")], Some(100)),
                idle: Some(Field::count("idleReplicaCount", &[Key("spec"), Key("idleReplicaCount")], None)),
                lowest_min: Some(0),
            }),
            switch: Some(Switch {
                field: Field::new(
                    record::PAUSED_REPLICAS,
                    &[Key("metadata"), Key("annotations"), Key(KEDA_PAUSED_REPLICAS)],
                    Type::Text,
                ),
                asleep: Asleep::Text("0"),
            }),
            quirk: Quirk::ScaledObject,
            ..Layout::NOTHING
        },
    },
    Row {
        resource: Resource::DEPLOYMENT,
        is_sent_by_default: true,
        layout: Layout { quirk: Quirk::Deployment, ..WITH_TEMPLATE },
    },
    Row { resource: Resource::STATEFUL_SET, is_sent_by_default: true, layout: WITH_TEMPLATE },
    Row { resource: ROLLOUT, is_sent_by_default: false, layout: WORKLOAD },
    Row {
        resource: Resource::CRON_JOB,
        is_sent_by_default: false,
        layout: Layout::switched(suspended_by(&[Key("spec"), Key("suspend")]), Quirk::CronJob),
    },
    Row {
        resource: TORTOISE,
        is_sent_by_default: false,
        layout: Layout {
            scaling: Scaling::Autoscaler(Autoscaler {
                min: Field {
                    id: "minReplicas",
                    path: &[
                        Key("metadata"),
                        Key("annotations"),
                        Key("autoscaling.mercari.com/scheduledscaling-min-replicas"),
                    ],
                    holds: Type::Text,
                    default: Some(0),
                },
                max: MAX_REPLICAS,
                idle: None,
                lowest_min: None,
            }),
            containers: Containers::InResourcePolicy,
            ..Layout::NOTHING
        },
    },
];

fn resources(is_wanted: fn(&Row) -> bool) -> Vec<Resource> {
    KINDS.iter().filter(|row| is_wanted(row)).map(|row| row.resource).collect()
}

pub fn sent_by_default() -> Vec<Resource> {
    resources(|row| row.is_sent_by_default)
}

pub fn that_can_sleep() -> Vec<Resource> {
    resources(|row| row.layout.can_sleep())
}

pub fn row_of(group: &str, kind: &str) -> Option<&'static Row> {
    KINDS.iter().find(|row| row.resource.kind == kind && row.resource.group() == group)
}
