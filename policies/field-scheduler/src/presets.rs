//! Fields that people often put on the clock. A new one is a row here.

use wherewhen_shared::contract::Resource;

use crate::value_type::ValueType::{self, Boolean, Choice, Count, CountOrPercentage, ListOfMaps, Quantity};

pub struct Preset {
    pub name: &'static str,
    pub resource: Resource,
    pub path: &'static str,
    pub value_type: ValueType,
    pub is_cluster_wide: bool,
    pub skips_absent: bool,
    pub is_only_at_creation: bool,
    pub exceptions: &'static [Exception],
}

/// An object with this label or annotation is left alone.
pub struct Exception {
    /// `labels` or `annotations`.
    pub among: &'static str,
    pub key: &'static str,
    pub why: &'static str,
}

const NODE_POOL: Resource = Resource::new("karpenter.sh/v1", "NodePool", "nodepools");
const QUOTA: Resource = Resource::new("v1", "ResourceQuota", "resourcequotas");
const CLUSTER_QUEUE: Resource = Resource::new("kueue.x-k8s.io/v1beta2", "ClusterQueue", "clusterqueues");
const BUDGET: Resource = Resource::new("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");
const VERTICAL_AUTOSCALER: Resource =
    Resource::new("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "verticalpodautoscalers");
const RUNNER_SET: Resource =
    Resource::new("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "autoscalingrunnersets");
const KUSTOMIZATION: Resource =
    Resource::new("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations");
const HELM_RELEASE: Resource = Resource::new("helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases");

const STOP_POLICIES: ValueType = Choice(&["None", "Hold", "HoldAndDrain"]);
const UPDATE_MODES: ValueType =
    Choice(&["Off", "Initial", "Recreate", "InPlaceOrRecreate", "InPlace", "Auto"]);

const OTHERS_JOBS: &[Exception] = &[
    Exception {
        among: "labels",
        key: "kueue.x-k8s.io/queue-name",
        why: "Kueue decides when this Job starts",
    },
    Exception { among: "annotations", key: "helm.sh/hook", why: "Helm waits for this Job" },
    Exception { among: "annotations", key: "argocd.argoproj.io/hook", why: "Argo CD waits for this Job" },
];

pub const PRESETS: &[Preset] = &[
    row("karpenter-cpu-limit", NODE_POOL, "spec.limits.cpu", Quantity).cluster_wide(),
    row("karpenter-memory-limit", NODE_POOL, "spec.limits.memory", Quantity).cluster_wide(),
    row("karpenter-budgets", NODE_POOL, "spec.disruption.budgets", ListOfMaps).cluster_wide(),
    // A quota that gains one of these refuses every pod that has no such request.
    row("quota-cpu", QUOTA, r#"spec.hard["requests.cpu"]"#, Quantity).skipping_absent(),
    row("quota-memory", QUOTA, r#"spec.hard["requests.memory"]"#, Quantity).skipping_absent(),
    row("kueue-stop-policy", CLUSTER_QUEUE, "spec.stopPolicy", STOP_POLICIES).cluster_wide(),
    // A budget may have only one of the two.
    row("pdb-max-unavailable", BUDGET, "spec.maxUnavailable", CountOrPercentage).skipping_absent(),
    row("pdb-min-available", BUDGET, "spec.minAvailable", CountOrPercentage).skipping_absent(),
    row("vpa-update-mode", VERTICAL_AUTOSCALER, "spec.updatePolicy.updateMode", UPDATE_MODES),
    row("runner-minimum", RUNNER_SET, "spec.minRunners", Count),
    row("flux-kustomization-suspend", KUSTOMIZATION, "spec.suspend", Boolean),
    row("flux-helmrelease-suspend", HELM_RELEASE, "spec.suspend", Boolean),
    row("argocd-auto-sync", Resource::APPLICATION, "spec.syncPolicy.automated.enabled", Boolean),
    // Suspending a Job that runs would kill its pods.
    Preset {
        is_only_at_creation: true,
        exceptions: OTHERS_JOBS,
        ..row("job-suspend", Resource::JOB, "spec.suspend", Boolean)
    },
];

const fn row(name: &'static str, resource: Resource, path: &'static str, value_type: ValueType) -> Preset {
    Preset {
        name,
        resource,
        path,
        value_type,
        is_cluster_wide: false,
        skips_absent: false,
        is_only_at_creation: false,
        exceptions: &[],
    }
}

impl Preset {
    const fn cluster_wide(self) -> Self {
        Self { is_cluster_wide: true, ..self }
    }

    const fn skipping_absent(self) -> Self {
        Self { skips_absent: true, ..self }
    }
}
