# Teams write their own ScheduledScaling objects, up to a maximum.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: tenant-schedules
spec:
  module: file:///proc/self/cwd/dist/scheduled-scaler.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE, UPDATE]}
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}
    - {apiGroups: [wherewhen.policy], apiVersions: [v1alpha1], resources: [scheduledscalings], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: wherewhen.policy/v1alpha1, kind: ScheduledScaling}
  settings:
    instance: tenants
    defaultTimeZone: UTC
    rulesFrom: {apiVersion: wherewhen.policy/v1alpha1, kind: ScheduledScaling}
    maximum: {replicas: 100, cpu: 4, memory: 16Gi}
