# An application gets two clusters in different regions, which are never down for planned work together.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: two-regions
spec:
  module: file:///proc/self/cwd/dist/placement-validator.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], resources: [applicationsets], operations: [CREATE, UPDATE]}
  settings:
    record: true
    calendars:
      - {name: saturday, hours: Sat 22:00-02:00 UTC}
      - {name: sunday, hours: Sun 22:00-02:00 UTC}
    targets:
      - {name: frankfurt, provider: aws, priority: 9, labels: {region: eu}, maintenance: {calendar: saturday}}
      - {name: paris, provider: aws, priority: 7, labels: {region: eu}, maintenance: {calendar: sunday}}
      - {name: virginia, provider: aws, priority: 5, labels: {region: us}, maintenance: {calendar: saturday}}
      - {name: oregon, provider: aws, priority: 3, labels: {region: us}, maintenance: {calendar: sunday}}
    constraints:
      - {name: always-one-up, selector: {matchLabels: {tier: critical}}, staggerMaintenance: true, requireChosen: true}
    writeTo:
      - field: spec.generators.0.list.elements
        each: {cluster: "{name}", region: "{label:region}"}
