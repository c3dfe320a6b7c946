# Each new Namespace with the label `tenant` gets the emptiest shared pool; acme gets one of its own.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: 10-tenant-pool
spec:
  module: file:///proc/self/cwd/dist/target-selector.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  objectSelector:
    matchExpressions:
      - {key: tenant, operator: Exists}
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
  settings:
    targets:
      - {name: shared-1}
      - {name: shared-2}
      - {name: dedicated, restricted: true}
    allowReassignment: true
    tenantFrom: {label: tenant}
    loadFrom:
      - {apiVersion: v1, kind: Namespace}
    rules:
      - name: acme
        targets: [{name: dedicated}]
        selector:
          - matchTenant: {id: acme}
---
# Pods then run in their Namespace's pool. Without `tenant`, its target label has not been checked.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: 30-pods-in-pool
spec:
  module: file:///proc/self/cwd/dist/affinity-merger.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [CREATE, UPDATE]}
    - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
  settings:
    instance: tenants
    rules:
      - name: shared-1
        namespaceSelector:
          matchLabels: {wherewhen.policy/target: shared-1}
          matchExpressions: [{key: tenant, operator: Exists}]
        nodeSelector: {pool: shared-1}
      - name: shared-2
        namespaceSelector:
          matchLabels: {wherewhen.policy/target: shared-2}
          matchExpressions: [{key: tenant, operator: Exists}]
        nodeSelector: {pool: shared-2}
      - name: dedicated
        namespaceSelector:
          matchLabels: {wherewhen.policy/target: dedicated}
          matchExpressions: [{key: tenant, operator: Exists}]
        nodeSelector: {pool: dedicated}
