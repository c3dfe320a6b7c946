# Applications that opt in and say `unplaced` go to a ready Open Cluster Management cluster, in proportion to its priority.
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
  objectSelector:
    matchLabels: {placement: auto}
  contextAwareResources:
    - {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster}
  settings:
    targetsFrom:
      preset: ocm
      selector:
        matchLabels: {environment: production}
    # An ApplicationSet creates many at once, and all of them would see the same load.
    strategy: hashed
    writeTo: {name: spec.destination.name, placeholder: unplaced, onlyPlaceholder: true}
    rules:
      - name: personal-data
        selector: [{matchLabel: {name: data, value: personal}}]
        targetSelector:
          matchLabels: {region: eu}
          # A rule opens restricted targets too, and any owner can set the label above.
          matchExpressions: [{key: wherewhen.policy/restricted, operator: DoesNotExist}]
---
# However its destination came about, an Application with personal data is in the EU.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: argocd-residency
spec:
  module: file:///proc/self/cwd/dist/placement-validator.wasm
  mutating: false
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], resources: [applications], operations: [CREATE, UPDATE]}
  objectSelector:
    matchLabels: {data: personal}
  contextAwareResources:
    - {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster}
  settings:
    targetsFrom: {preset: ocm}
    chosenFrom: {field: spec.destination.name}
    constraints:
      - name: eu-data
        selector: {matchLabels: {data: personal}}
        targetSelector: {matchLabels: {region: eu}}
        # Otherwise `destination.server` would pass.
        requireChosen: true
