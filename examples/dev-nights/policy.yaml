# Dev sleeps outside office hours and over the holidays, and wakes with its owners' latest values.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: dev-nights
spec:
  module: file:///proc/self/cwd/dist/scheduled-scaler.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}
    - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs], operations: [CREATE, UPDATE]}
  contextAwareResources: [{apiVersion: v1, kind: Namespace}]
  settings:
    instance: dev
    calendars:
      - name: office
        timeZone: Europe/Berlin
        hours: Mon-Fri 07:00-19:00
        except: ["2027-03-26", "2027-03-29", {from: "12-24", to: "12-31"}]
    rules:
      - name: nights
        namespaceSelector: {matchLabels: {env: dev}}
        schedule: {calendar: office, outside: true}
        strategy: {sleep: {}}
