# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Time Window Annotator
  io.artifacthub.keywords: schedule, cron, annotations, maintenance window
  io.artifacthub.resources: AnnotationScheduleRule, DaemonSet, Deployment, Pod, StatefulSet
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Sets and removes annotations on a schedule, and restores the owner's afterwards
  io.kubewarden.policy.severity: low
  wherewhen.policy/requires: "It needs wherewhen's waker, which the wherewhen chart installs: without that, an object changes only when someone writes to it."
backgroundAudit: false
contextAwareResources:
- apiVersion: scheduler.k8s.io/v1
  kind: AnnotationScheduleRule
- apiVersion: v1
  kind: Namespace
- apiVersion: wherewhen.policy/v1alpha1
  kind: AnnotationScheduleRule
executionMode: kubewarden-wapc
hostCapabilities:
- kubernetes/get_resource
- kubernetes/list_resources_by_namespace
mutating: true
rules:
- apiGroups:
  - ""
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - pods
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
  - statefulsets
- apiGroups:
  - wherewhen.policy
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - annotationschedulerules
