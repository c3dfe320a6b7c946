# `make dist` adds the title, version, licence and usage.
# It takes objects of any kind; these are the usual ones.
rules:
  - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}
  - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], resources: [applications], operations: [CREATE, UPDATE]}
# It mutates only with `record: true`.
mutating: true
backgroundAudit: true
contextAwareResources:
  - {apiVersion: v1, kind: Namespace}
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
  io.artifacthub.displayName: Placement Validator
  io.artifacthub.resources: Deployment, StatefulSet, Application
  io.artifacthub.keywords: placement, multi-cluster, data residency, emco
  io.kubewarden.policy.description: Checks and resolves allOf and anyOf placement intents against a cluster inventory
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.severity: high
