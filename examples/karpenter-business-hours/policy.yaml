# Karpenter leaves the nodes of customer-facing pods alone during business hours.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: karpenter-business-hours
spec:
  module: file:///proc/self/cwd/dist/time-window-annotator.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  settings:
    rules:
      - name: no-disruption
        schedule: {hours: Mon-Fri 08:00-18:00 Europe/Berlin}
        selector:
          matchLabels: {tier: frontend}
        targetResources: [pods]
        annotations: {karpenter.sh/do-not-disrupt: "true"}
