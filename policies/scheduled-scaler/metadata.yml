# `make dist` adds the title, version, licence and usage.
rules:
  - {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE, UPDATE]}
  - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}
  - {apiGroups: [keda.sh], apiVersions: [v1alpha1], resources: [scaledobjects], operations: [CREATE, UPDATE]}
  - {apiGroups: [autoscaling.mercari.com], apiVersions: [v1beta3], resources: [tortoises], operations: [CREATE, UPDATE]}
  - {apiGroups: [wherewhen.policy], apiVersions: [v1alpha1], resources: [scheduledscalings], operations: [CREATE, UPDATE]}
mutating: true
backgroundAudit: false
contextAwareResources:
  - {apiVersion: v1, kind: Namespace}
  - {apiVersion: wherewhen.policy/v1alpha1, kind: ScheduledScaling}
  - {apiVersion: autoscaling.mercari.com/v1alpha1, kind: ScheduledScaling}
  - {apiVersion: autoscaling.mercari.com/v1beta3, kind: Tortoise}
hostCapabilities:
  - kubernetes/get_resource
  - kubernetes/list_resources_by_namespace
executionMode: kubewarden-wapc
annotations:
  io.artifacthub.displayName: Scheduled Scaler
  io.artifacthub.resources: HorizontalPodAutoscaler, ScaledObject, Deployment, StatefulSet, Tortoise, ScheduledScaling
  io.artifacthub.keywords: schedule, cron, autoscaling, hpa, keda, tortoise
  io.kubewarden.policy.description: Holds replica and resource floors on a schedule, and restores the owner's values afterwards
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.severity: low
