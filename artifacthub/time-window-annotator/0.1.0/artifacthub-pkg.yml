# Written by `make generate` from policies/time-window-annotator.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: v1
      kind: Namespace
    - apiVersion: wherewhen.policy/v1alpha1
      kind: AnnotationScheduleRule
    - apiVersion: scheduler.k8s.io/v1
      kind: AnnotationScheduleRule
  kubewarden/mutation: "true"
  kubewarden/questions-ui: |
    # Rancher's form for the common settings. Its YAML editor takes the rest.
    questions:
    - variable: rules
      label: Rules
      type: sequence[
      description: Annotations that hold while a window is open.
      group: Settings
      hide_input: true
      default: []
      sequence_questions:
      - variable: name
        label: Name
        type: string
        required: true
      - variable: namespaces
        label: Namespaces
        type: array[
        description: Leave out for every namespace.
      - variable: selector.matchLabels
        label: Object labels
        type: map[
      - variable: schedule.type
        label: Schedule type
        type: enum
        options:
        - cron
        - time
        default: cron
      - variable: schedule.cronExpression
        label: Opens at (cron)
        type: string
      - variable: schedule.duration
        label: Stays open for (cron)
        type: string
      - variable: schedule.startAt
        label: Start (time)
        type: string
      - variable: schedule.finishAt
        label: End (time)
        type: string
      - variable: annotations
        label: Annotations
        type: map[
        required: true
    - variable: allowedPrefixes
      label: Allowed key prefixes
      type: array[
      description: Every key must start with one of these.
      group: Settings
    - variable: defaultTimeZone
      label: Default time zone
      type: string
      description: An IANA name, such as Europe/Berlin.
      group: Settings
      default: UTC
    - variable: onError
      label: When a cluster read fails
      type: enum
      description: admit passes the object unchanged, with a warning.
      group: Settings
      options:
      - admit
      - reject
      default: admit
  kubewarden/resources: Pod, Deployment, StatefulSet, DaemonSet, AnnotationScheduleRule
  kubewarden/rules: |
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
containersImages:
- image: registry.invalid/wherewhen/time-window-annotator:v0.1.0
  name: policy
createdAt: "2026-12-25T07:09:57Z"
description: Sets and removes annotations on a schedule, and restores the owner's afterwards
displayName: Time Window Annotator
install: |
  Write a manifest for the policy, then add your settings:

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy registry://registry.invalid/wherewhen/time-window-annotator:v0.1.0
  ```
keywords:
- schedule
- cron
- annotations
- maintenance window
license: Apache-2.0
name: time-window-annotator
version: "0.1.0"
