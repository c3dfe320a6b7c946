# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Field Scheduler
  io.artifacthub.keywords: schedule, quota, karpenter, kueue, batch, deploy window
  io.artifacthub.resources: Application, AutoscalingRunnerSet, ClusterQueue, HelmRelease, Job, Kustomization, NodePool, PodDisruptionBudget, ResourceQuota, VerticalPodAutoscaler
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Sets any declared field on a schedule, and restores the owner's value afterwards
  io.kubewarden.policy.severity: low
  wherewhen.policy/requires: "It needs wherewhen's waker, which the wherewhen chart installs: without that, an object changes only when someone writes to it."
backgroundAudit: false
contextAwareResources:
- apiVersion: v1
  kind: Namespace
executionMode: kubewarden-wapc
hostCapabilities:
- kubernetes/get_resource
mutating: true
rules:
- apiGroups:
  - ""
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - resourcequotas
- apiGroups:
  - actions.github.com
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - autoscalingrunnersets
- apiGroups:
  - argoproj.io
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - applications
- apiGroups:
  - autoscaling.k8s.io
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - verticalpodautoscalers
- apiGroups:
  - batch
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - jobs
- apiGroups:
  - helm.toolkit.fluxcd.io
  apiVersions:
  - v2
  operations:
  - CREATE
  - UPDATE
  resources:
  - helmreleases
- apiGroups:
  - karpenter.sh
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - nodepools
- apiGroups:
  - kueue.x-k8s.io
  apiVersions:
  - v1beta2
  operations:
  - CREATE
  - UPDATE
  resources:
  - clusterqueues
- apiGroups:
  - kustomize.toolkit.fluxcd.io
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - kustomizations
- apiGroups:
  - policy
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - poddisruptionbudgets
