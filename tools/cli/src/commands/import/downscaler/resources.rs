//! The kinds that the downscalers scale, and the field that they write in each.

use wherewhen_shared::contract::Resource;

use crate::commands::import::kinds::{POSTGRESQL, PROMETHEUS, ROLLOUT, SCALED_OBJECT, ScaledKind, Support};

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// Under `spec`.
    Count(&'static str),
    /// An HPA's `minReplicas`.
    Minimum,
    Suspend,
    NodeSelector,
    /// KEDA's annotation.
    PausedReplicas,
    /// `minAvailable` or `maxUnavailable`.
    Budget,
}

pub struct Row {
    pub resource: Resource,
    pub field: Field,
    /// `None` if no rule can do the same. Its counts can still be given back.
    support: Option<Support>,
}

const fn row(resource: Resource, field: Field, support: Option<Support>) -> Row {
    Row { resource, field, support }
}

const REPLICAS: Field = Field::Count("replicas");

pub static ROWS: [Row; 13] = [
    row(Resource::DEPLOYMENT, REPLICAS, Some(Support::BuiltIn)),
    row(Resource::STATEFUL_SET, REPLICAS, Some(Support::BuiltIn)),
    row(Resource::CRON_JOB, Field::Suspend, Some(Support::BuiltIn)),
    row(ROLLOUT, REPLICAS, Some(Support::BuiltIn)),
    row(SCALED_OBJECT, Field::PausedReplicas, Some(Support::BuiltIn)),
    row(
        Resource::new("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
        Field::Minimum,
        Some(Support::BuiltIn),
    ),
    row(Resource::DAEMON_SET, Field::NodeSelector, Some(Support::Preset("daemonset"))),
    row(PROMETHEUS, REPLICAS, Some(Support::Preset("prometheus"))),
    row(POSTGRESQL, Field::Count("numberOfInstances"), Some(Support::Preset("zalando-postgres"))),
    row(Resource::JOB, Field::Suspend, None),
    row(Resource::new("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"), Field::Budget, None),
    row(Resource::new("zalando.org/v1", "Stack", "stacks"), REPLICAS, None),
    row(
        Resource::new("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "autoscalingrunnersets"),
        Field::Count("minRunners"),
        None,
    ),
];

impl Row {
    pub fn scaled_kind(&self) -> Option<ScaledKind> {
        Some(ScaledKind::of(self.resource, self.support.clone()?))
    }
}
