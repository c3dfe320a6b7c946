# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Affinity Merger
  io.artifacthub.keywords: scheduling, affinity, node pools, velero, oadp
  io.artifacthub.resources: ConfigMap, CronJob, DaemonSet, DataProtectionApplication, Deployment, Job, Pod, ReplicaSet, ReplicationController, StatefulSet
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Narrows pods to allowed nodes, and refuses those that no node could run
  io.kubewarden.policy.severity: medium
backgroundAudit: true
contextAwareResources:
- apiVersion: v1
  kind: Namespace
executionMode: kubewarden-wapc
hostCapabilities:
- kubernetes/get_resource
mutating: true
rules:
- apiGroups:
  - ""
  apiVersions:
  - v1
  operations:
  - CREATE
  resources:
  - pods
- apiGroups:
  - ""
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - configmaps
  - replicationcontrollers
- apiGroups:
  - apps
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - daemonsets
  - deployments
  - replicasets
  - statefulsets
- apiGroups:
  - batch
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - cronjobs
  - jobs
- apiGroups:
  - oadp.openshift.io
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - dataprotectionapplications
