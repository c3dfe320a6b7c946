# The weekday-peaks policy without its rules: each object that it is sent gets its owner's values back.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: weekday-peaks
spec:
  module: file:///proc/self/cwd/dist/scheduled-scaler.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE, UPDATE]}
  settings: {}
