# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Placement Validator
  io.artifacthub.keywords: placement, multi-cluster, data residency, emco
  io.artifacthub.resources: Application, Deployment, StatefulSet
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Checks and resolves allOf and anyOf placement intents against a cluster inventory
  io.kubewarden.policy.severity: high
backgroundAudit: true
contextAwareResources:
- apiVersion: cluster.karmada.io/v1alpha1
  kind: Cluster
- apiVersion: cluster.open-cluster-management.io/v1
  kind: ManagedCluster
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
- apiVersion: landscaper-service.gardener.cloud/v1alpha1
  kind: ServiceTargetConfig
- apiVersion: multicluster.x-k8s.io/v1alpha1
  kind: ClusterProfile
- apiVersion: v1
  kind: Namespace
executionMode: kubewarden-wapc
hostCapabilities:
- kubernetes/get_resource
- kubernetes/list_resources_all
- kubernetes/list_resources_by_namespace
mutating: true
rules:
- apiGroups:
  - apps
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - deployments
  - statefulsets
- apiGroups:
  - argoproj.io
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - applications
