# `make dist` adds the title, version, licence and usage.
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, statefulsets], operations: [CREATE, UPDATE]}
  - {apiGroups: [wherewhen.policy], apiVersions: [v1alpha1], resources: [annotationschedulerules], operations: [CREATE, UPDATE]}
mutating: true
backgroundAudit: false
contextAwareResources:
  - {apiVersion: v1, kind: Namespace}
  - {apiVersion: wherewhen.policy/v1alpha1, kind: AnnotationScheduleRule}
  - {apiVersion: scheduler.k8s.io/v1, kind: AnnotationScheduleRule}
hostCapabilities:
  - kubernetes/get_resource
  - kubernetes/list_resources_by_namespace
executionMode: kubewarden-wapc
annotations:
  io.artifacthub.displayName: Time Window Annotator
  io.artifacthub.resources: Pod, Deployment, StatefulSet, DaemonSet, AnnotationScheduleRule
  io.artifacthub.keywords: schedule, cron, annotations, maintenance window
  io.kubewarden.policy.description: Sets and removes annotations on a schedule, and restores the owner's afterwards
  io.kubewarden.policy.category: Scheduling
  io.kubewarden.policy.severity: low
