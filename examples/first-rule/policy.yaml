# The store keeps 20 replicas through office hours, and the namespace `preview` sleeps at night and at weekends.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: first-rule
spec:
  module: file:///proc/self/cwd/dist/scheduled-scaler.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: In, values: [store, preview]}
  rules:
    - {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE, UPDATE]}
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
  # An HPA is lowered only if that is safe for its workload.
  contextAwareResources: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: apps/v1, kind: StatefulSet}]
  settings:
    instance: first
    defaultTimeZone: Europe/Berlin
    rules:
      - name: office-hours
        namespaces: [store]
        schedule: {hours: Mon-Fri 09:00-17:00}
        targetRefs: {kind: HorizontalPodAutoscaler, name: web}
        strategy: {static: {minimumMinReplicas: 20}}
      - name: nights
        namespaces: [preview]
        schedule: {hours: Mon-Fri 07:00-19:00, outside: true}
        strategy: {sleep: {}}
