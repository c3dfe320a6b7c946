# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Target Selector
  io.artifacthub.keywords: scheduling, multi-cluster, sharding, tenants, argo cd
  io.artifacthub.resources: Application, LandscaperDeployment, Namespace, TargetScheduling
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Assigns each new object one cluster, shard or node pool, and keeps it there
  io.kubewarden.policy.severity: medium
backgroundAudit: true
contextAwareResources:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
- apiVersion: cluster.karmada.io/v1alpha1
  kind: Cluster
- apiVersion: cluster.open-cluster-management.io/v1
  kind: ManagedCluster
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
- apiVersion: coordination.k8s.io/v1
  kind: Lease
- apiVersion: landscaper-service.gardener.cloud/v1alpha1
  kind: ServiceTargetConfig
- apiVersion: landscaper-service.gardener.cloud/v1alpha1
  kind: TargetScheduling
- apiVersion: multicluster.x-k8s.io/v1alpha1
  kind: ClusterProfile
- apiVersion: v1
  kind: Namespace
- apiVersion: wherewhen.policy/v1alpha1
  kind: TargetScheduling
executionMode: kubewarden-wapc
hostCapabilities:
- kubernetes/get_resource
- kubernetes/list_resources_all
- kubernetes/list_resources_by_namespace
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
  - namespaces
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
  - landscaper-service.gardener.cloud
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - landscaperdeployments
  - targetschedulings
- apiGroups:
  - wherewhen.policy
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - targetschedulings
