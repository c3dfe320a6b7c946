//! The resources that a policy is sent or reads.

/// A kind of object, with what webhooks and RBAC call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    /// Its fields differ between versions, so the API server must convert to this one.
    pub is_pinned: bool,
}

impl Resource {
    pub const CONFIG_MAP: Self = Self::new("v1", "ConfigMap", "configmaps");
    pub const NAMESPACE: Self = Self::new("v1", "Namespace", "namespaces");
    pub const POD: Self = Self::new("v1", "Pod", "pods");
    pub const REPLICATION_CONTROLLER: Self =
        Self::new("v1", "ReplicationController", "replicationcontrollers");
    pub const DAEMON_SET: Self = Self::new("apps/v1", "DaemonSet", "daemonsets");
    pub const DEPLOYMENT: Self = Self::new("apps/v1", "Deployment", "deployments");
    pub const REPLICA_SET: Self = Self::new("apps/v1", "ReplicaSet", "replicasets");
    pub const STATEFUL_SET: Self = Self::new("apps/v1", "StatefulSet", "statefulsets");
    pub const CRON_JOB: Self = Self::new("batch/v1", "CronJob", "cronjobs");
    pub const JOB: Self = Self::new("batch/v1", "Job", "jobs");
    pub const APPLICATION: Self = Self::new("argoproj.io/v1alpha1", "Application", "applications");
    pub const SCHEDULED_SCALING: Self =
        Self::new("wherewhen.policy/v1alpha1", "ScheduledScaling", "scheduledscalings");
    pub const ANNOTATION_SCHEDULE_RULE: Self =
        Self::new("wherewhen.policy/v1alpha1", "AnnotationScheduleRule", "annotationschedulerules");

    pub const fn new(api_version: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self { api_version, kind, plural, is_pinned: false }
    }

    pub const fn pinned(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    /// Empty for the core group.
    pub fn group(self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(self) -> &'static str {
        self.api_version.split_once('/').map_or(self.api_version, |(_, version)| version)
    }

    /// As `deployments.apps`, or `pods`.
    pub fn name(self) -> String {
        match self.group() {
            "" => self.plural.to_owned(),
            group => format!("{}.{group}", self.plural),
        }
    }
}
