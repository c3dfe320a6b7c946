# Node agents run on every Linux node, as restores need. Data movers and maintenance use the
# backup nodes, which have the label role=backup and the taint `backup`.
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
    instance: velero
    velero:
      namespace: velero
      nodeAgent:
        podConfig:
          nodeSelector: {kubernetes.io/os: linux}
        tolerations: &backup
          - {key: backup, operator: Exists, effect: NoSchedule}
        loadConcurrency: {globalConfig: 2}
      dataMover:
        loadAffinity:
          - nodeSelector:
              matchLabels: {role: backup}
        tolerations: *backup
      repositoryMaintenance:
        global:
          loadAffinity:
            - nodeSelector:
                matchLabels: {role: backup}
          tolerations: *backup
          podResources: {memoryRequest: 512Mi, memoryLimit: 2Gi}
