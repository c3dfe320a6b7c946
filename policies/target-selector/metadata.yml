# `make dist` adds the title, version, licence and usage.
# It takes objects of any kind; these are the usual ones.
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE]}
  - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], resources: [applications], operations: [CREATE, UPDATE]}
  - {apiGroups: [landscaper-service.gardener.cloud], apiVersions: [v1alpha1], resources: [landscaperdeployments, targetschedulings], operations: [CREATE, UPDATE]}
  - {apiGroups: [wherewhen.policy], apiVersions: [v1alpha1], resources: [targetschedulings], operations: [CREATE, UPDATE]}
mutating: true
backgroundAudit: true
contextAwareResources:
  - {apiVersion: v1, kind: Namespace}
  - {apiVersion: argoproj.io/v1alpha1, kind: Application}
  - {apiVersion: wherewhen.policy/v1alpha1, kind: TargetScheduling}
  - {apiVersion: landscaper-service.gardener.cloud/v1alpha1, kind: TargetScheduling}
  - {apiVersion: landscaper-service.gardener.cloud/v1alpha1, kind: ServiceTargetConfig}
  - {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster}
  - {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster}
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster}
  - {apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile}
hostCapabilities:
  - kubernetes/get_resource
  - kubernetes/list_resources_all
  - kubernetes/list_resources_by_namespace
executionMode: kubewarden-wapc
annotations:
  io.artifacthub.displayName: Target Selector
  io.artifacthub.resources: Namespace, Application, LandscaperDeployment, TargetScheduling
  io.artifacthub.keywords: scheduling, multi-cluster, sharding, tenants, argo cd
  io.kubewarden.policy.description: Assigns each new object one cluster, shard or node pool, and keeps it there
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.severity: medium
