# `make dist` adds the title, version, licence and usage.
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  - {apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers, configmaps], operations: [CREATE, UPDATE]}
  - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
  - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  - {apiGroups: [oadp.openshift.io], apiVersions: [v1alpha1], resources: [dataprotectionapplications], operations: [CREATE, UPDATE]}
mutating: true
backgroundAudit: true
contextAwareResources:
  - {apiVersion: v1, kind: Namespace}
hostCapabilities:
  - kubernetes/get_resource
executionMode: kubewarden-wapc
annotations:
  io.artifacthub.displayName: Affinity Merger
  io.artifacthub.resources: Pod, DaemonSet, Deployment, StatefulSet, ReplicaSet, ReplicationController, Job, CronJob, ConfigMap, DataProtectionApplication
  io.artifacthub.keywords: scheduling, affinity, node pools, velero, oadp
  io.kubewarden.policy.description: Narrows pods to allowed nodes, and refuses those that no node could run
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.severity: medium
