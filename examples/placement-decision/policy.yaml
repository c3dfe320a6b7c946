# SIG-Multicluster's PlacementDecision lists the ClusterProfiles that its intent resolves to.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: placement-decision
spec:
  module: file:///proc/self/cwd/dist/placement-validator.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [multicluster.x-k8s.io], apiVersions: [v1alpha1], resources: [placementdecisions], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile}
  settings:
    record: true
    targetsFrom: {preset: cluster-profile, namespace: fleet}
    writeTo:
      - field: decisions
        each:
          clusterProfileRef: {name: "{name}", namespace: "{namespace}"}
          reason: "in the region {label:region}"
