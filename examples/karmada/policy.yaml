# A PropagationPolicy gets two member clusters in different regions. It is admitted by Karmada's own API server.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: karmada
spec:
  module: file:///proc/self/cwd/dist/placement-validator.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [policy.karmada.io], apiVersions: [v1alpha1], resources: [propagationpolicies], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster}
  settings:
    record: true
    targetsFrom: {preset: karmada}
    writeTo:
      - {field: spec.placement.clusterAffinity.clusterNames, each: "{name}"}
