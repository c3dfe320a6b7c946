# Node agents run on every Linux node, as restores need. Data movers and maintenance use the backup nodes.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: velero-backup-nodes
spec:
  module: file:///proc/self/cwd/dist/affinity-merger.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: In, values: [velero]}
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [CREATE, UPDATE]}
    - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
  settings:
    velero:
      namespace: velero
      nodeAgent:
        podConfig:
          nodeSelector: {kubernetes.io/os: linux}
        loadConcurrency: {globalConfig: 2}
      dataMover:
        loadAffinity:
          - nodeSelector:
              matchLabels: {role: backup}
        tolerations:
          - {key: backup, operator: Exists, effect: NoSchedule}
      repositoryMaintenance:
        global:
          loadAffinity:
            - nodeSelector:
                matchLabels: {role: backup}
          podResources: {memoryRequest: 512Mi, memoryLimit: 2Gi}
