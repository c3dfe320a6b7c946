# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Change Freeze
  io.artifacthub.keywords: freeze, deploy window, schedule, change management, on call
  io.artifacthub.resources: CronJob, DaemonSet, Deployment, Rollout, StatefulSet
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Refuses deploys on a schedule, and lets those on call lift that for a while
  io.kubewarden.policy.severity: medium
backgroundAudit: false
contextAwareResources:
- apiVersion: v1
  kind: Namespace
executionMode: kubewarden-wapc
hostCapabilities:
- kubernetes/get_resource
mutating: false
rules:
- apiGroups:
  - ""
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - namespaces
- apiGroups:
  - apps
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  - DELETE
  resources:
  - daemonsets
  - deployments
  - statefulsets
- apiGroups:
  - argoproj.io
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  - DELETE
  resources:
  - rollouts
- apiGroups:
  - batch
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  - DELETE
  resources:
  - cronjobs
