# Written by `make generate`, from the policies' contracts.
annotations:
  io.artifacthub.displayName: Scheduled Scaler
  io.artifacthub.keywords: schedule, cron, autoscaling, sleep, hpa, keda, tortoise
  io.artifacthub.resources: CronJob, Deployment, HorizontalPodAutoscaler, Namespace, Rollout, ScaledObject, ScheduledScaling, StatefulSet, Tortoise
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.description: Holds floors, ceilings and sleep on a schedule, and restores the owner's values afterwards
  io.kubewarden.policy.severity: low
  wherewhen.policy/requires: "It needs wherewhen's waker, which the wherewhen chart installs: without that, an object changes only when someone writes to it."
backgroundAudit: false
contextAwareResources:
- apiVersion: apps/v1
  kind: Deployment
- apiVersion: apps/v1
  kind: StatefulSet
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
- apiVersion: autoscaling.mercari.com/v1alpha1
  kind: ScheduledScaling
- apiVersion: autoscaling.mercari.com/v1beta3
  kind: Tortoise
- apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
- apiVersion: v1
  kind: Namespace
- apiVersion: wherewhen.policy/v1alpha1
  kind: ScheduledScaling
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
  - namespaces
- apiGroups:
  - apps
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - deployments
  - statefulsets
- apiGroups:
  - argoproj.io
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - rollouts
- apiGroups:
  - autoscaling
  apiVersions:
  - v2
  operations:
  - CREATE
  - UPDATE
  resources:
  - horizontalpodautoscalers
- apiGroups:
  - autoscaling.mercari.com
  apiVersions:
  - v1beta3
  operations:
  - CREATE
  - UPDATE
  resources:
  - tortoises
- apiGroups:
  - batch
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - cronjobs
- apiGroups:
  - keda.sh
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - scaledobjects
- apiGroups:
  - wherewhen.policy
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  resources:
  - scheduledscalings
