# Team A's pods run in pool a, on nodes with an SSD or more than 16 cores. No others may tolerate its taint.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: node-pools
spec:
  module: file:///proc/self/cwd/dist/affinity-merger.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [CREATE, UPDATE]}
    - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
  settings:
    reservedTaints: [dedicated]
    rules:
      - name: team-a-pool
        namespaces: [team-a]
        nodeSelector: {pool: a}
        loadAffinity:
          - nodeSelector:
              matchLabels: {disk: ssd}
          - nodeSelector:
              matchExpressions:
                - {key: cores, operator: Gt, values: [16]}
        tolerations:
          - {key: dedicated, operator: Equal, value: a, effect: NoSchedule}
