# Applications that say `in-cluster` go to a ready Open Cluster Management cluster, in proportion to its priority.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: argocd-clusters
spec:
  module: file:///proc/self/cwd/dist/target-selector.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], resources: [applications], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster}
  settings:
    targetsFrom:
      preset: ocm
      selector:
        matchLabels: {environment: production}
    # An ApplicationSet creates many at once, and all of them would see the same load.
    strategy: hashed
    writeTo: {name: spec.destination.name, placeholder: in-cluster}
