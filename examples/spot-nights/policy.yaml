# CI runs on on-demand nodes in working hours, and on spot nodes at all other times.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spot-nights
spec:
  module: file:///proc/self/cwd/dist/affinity-merger.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: In, values: [ci]}
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}
    - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
  settings:
    instance: spot
    calendars:
      - name: office
        timeZone: Europe/Berlin
        hours: Mon-Fri 07:00-19:00
    rules:
      - name: on-demand-by-day
        namespaces: [ci]
        schedule: {calendar: office}
        nodeSelector: {karpenter.sh/capacity-type: on-demand}
      - name: spot-at-night
        namespaces: [ci]
        schedule: {calendar: office, outside: true}
        nodeSelector: {karpenter.sh/capacity-type: spot}
        running: rollout
