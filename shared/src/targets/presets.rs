//! How each known kind of inventory object describes a target.

use crate::contract::Resource;
use crate::kubernetes::cluster::Kind;

/// Fields are dotted paths, and double as the field masks of the read.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub kind: Kind<'a>,
    /// Whoever can create such an object can attract workloads, so the settings must say where to look.
    pub needs_namespace: bool,
    /// A label or annotation that must be `"true"`.
    pub visible_with: Option<&'static str>,
    pub ready_condition: Option<&'a str>,
    pub barring_taints: &'static [&'static str],
    pub provider_label: Option<&'static str>,
    pub provider: Option<&'static str>,
    /// Stands in for the label `region`.
    pub region: Option<&'static str>,
    pub priority: Option<&'static str>,
    pub restricted: Option<&'static str>,
    /// A list with one item for each object on the target.
    pub load: Option<&'static str>,
}

impl<'a> Shape<'a> {
    pub const fn plain(kind: Kind<'a>, ready_condition: Option<&'a str>) -> Self {
        Self {
            kind,
            needs_namespace: false,
            visible_with: None,
            ready_condition,
            barring_taints: &[],
            provider_label: None,
            provider: None,
            region: None,
            priority: None,
            restricted: None,
            load: None,
        }
    }

    pub fn fields(&self) -> Vec<&'static str> {
        let conditions = self.ready_condition.map(|_| ["status.conditions.type", "status.conditions.status"]);
        let taints = self.barring_taints.first().map(|_| "spec.taints.effect");
        let own = [self.provider, self.region, self.priority, self.restricted, self.load, taints];
        own.into_iter().flatten().chain(conditions.into_iter().flatten()).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Preset {
    pub resource: Resource,
    pub shape: Shape<'static>,
}

/// What a row leaves out. Its kind is the row's resource.
const PLAIN: Shape<'static> = Shape::plain(Kind { api_version: "", kind: "" }, None);

const fn preset(resource: Resource, shape: Shape<'static>) -> Preset {
    Preset { resource, shape: Shape { kind: Kind::of(resource), ..shape } }
}

pub const PRESETS: &[(&str, Preset)] = &[
    (
        "landscaper",
        preset(
            Resource::new(
                "landscaper-service.gardener.cloud/v1alpha1",
                "ServiceTargetConfig",
                "servicetargetconfigs",
            ),
            Shape {
                needs_namespace: true,
                visible_with: Some("config.landscaper-service.gardener.cloud/visible"),
                priority: Some("spec.priority"),
                restricted: Some("spec.restricted"),
                load: Some("status.instanceRefs"),
                ..PLAIN
            },
        ),
    ),
    (
        "ocm",
        preset(
            Resource::new("cluster.open-cluster-management.io/v1", "ManagedCluster", "managedclusters"),
            Shape {
                ready_condition: Some("ManagedClusterConditionAvailable"),
                barring_taints: &["NoSelect", "NoSelectIfNew"],
                provider_label: Some("cloud"),
                ..PLAIN
            },
        ),
    ),
    (
        "karmada",
        preset(
            Resource::new("cluster.karmada.io/v1alpha1", "Cluster", "clusters"),
            Shape {
                ready_condition: Some("Ready"),
                barring_taints: &["NoSchedule", "NoExecute"],
                provider: Some("spec.provider"),
                region: Some("spec.region"),
                ..PLAIN
            },
        ),
    ),
    (
        "cluster-api",
        preset(
            Resource::new("cluster.x-k8s.io/v1beta2", "Cluster", "clusters"),
            Shape { needs_namespace: true, ready_condition: Some("Available"), ..PLAIN },
        ),
    ),
    (
        "cluster-profile",
        preset(
            Resource::new("multicluster.x-k8s.io/v1alpha1", "ClusterProfile", "clusterprofiles"),
            Shape { needs_namespace: true, ready_condition: Some("ControlPlaneHealthy"), ..PLAIN },
        ),
    ),
];
