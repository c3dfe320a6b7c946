# No Job is sent to a cluster in the two hours before its maintenance, or during it.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: maintenance-windows
spec:
  module: file:///proc/self/cwd/dist/target-selector.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: In, values: [batch]}
  rules:
    - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: batch/v1, kind: Job}
  settings:
    calendars:
      - name: saturday-night
        timeZone: Europe/Berlin
        hours: Sat 22:00-02:00
    targets:
      - {name: eu-1, priority: 5, labels: {region: eu}, maintenance: {calendar: saturday-night, leadTime: 2h}}
      - {name: us-1, labels: {region: us}}
    loadFrom: [{apiVersion: batch/v1, kind: Job, namespace: batch}]
    rules:
      - name: personal-data
        selector: [{matchLabel: {name: data, value: personal}}]
        targetSelector: {matchLabels: {region: eu}}
