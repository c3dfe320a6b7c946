# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Affinity Merger
  io.artifacthub.keywords: scheduling, affinity, node pools, velero, oadp
  io.artifacthub.resources: ConfigMap, CronJob, DaemonSet, DataProtectionApplication, Deployment, Job, Pod, ReplicaSet, ReplicationController, StatefulSet
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Narrows pods to allowed nodes, and refuses those that no node could run
  io.kubewarden.policy.severity: medium
  wherewhen.policy/requires: Its DaemonSets and rollouts follow a schedule only with wherewhen's waker, which the wherewhen chart installs.
backgroundAudit: true
contextAwareResources:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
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
