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
        schedule: {type: cron, cronExpression: "0 8 * * MON-FRI", duration: 10h, timeZone: Europe/Berlin}
        selector:
          matchLabels: {tier: frontend}
        targetResources: [pods]
        annotations: {karpenter.sh/do-not-disrupt: "true"}
