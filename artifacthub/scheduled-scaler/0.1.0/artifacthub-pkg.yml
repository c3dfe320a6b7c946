# Written by `make generate` from policies/scheduled-scaler.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: v1
      kind: Namespace
    - apiVersion: wherewhen.policy/v1alpha1
      kind: ScheduledScaling
    - apiVersion: autoscaling.mercari.com/v1alpha1
      kind: ScheduledScaling
    - apiVersion: autoscaling.mercari.com/v1beta3
      kind: Tortoise
  kubewarden/mutation: "true"
  kubewarden/questions-ui: |
    # Rancher's form for the common settings. Its YAML editor takes the rest.
    questions:
    - variable: rules
      label: Rules
      type: sequence[
      description: Floors that hold while a window is open.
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
      - variable: targetRefs.kind
        label: Kind
        type: enum
        options:
        - HorizontalPodAutoscaler
        - ScaledObject
        - Deployment
        - StatefulSet
        - Tortoise
        default: HorizontalPodAutoscaler
      - variable: targetRefs.name
        label: Object name
        type: string
        required: true
      - variable: strategy.static.minimumMinReplicas
        label: Least replicas
        type: int
        required: true
    - variable: maximum.replicas
      label: Most replicas that a rule may ask for
      type: int
      group: Settings
    - variable: defaultTimeZone
      label: Default time zone
      type: string
      description: An IANA name, such as Europe/Berlin.
      group: Settings
      default: Asia/Tokyo
    - variable: onError
      label: When a cluster read fails
      type: enum
      description: admit passes the object unchanged, with a warning.
      group: Settings
      options:
      - admit
      - reject
      default: admit
  kubewarden/resources: >-
    HorizontalPodAutoscaler, ScaledObject, Deployment, StatefulSet, Tortoise,
    ScheduledScaling
  kubewarden/rules: |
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
      - keda.sh
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - scaledobjects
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
      - wherewhen.policy
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - scheduledscalings
containersImages:
- image: registry.invalid/wherewhen/scheduled-scaler:v0.1.0
  name: policy
createdAt: "2026-12-25T07:09:57Z"
description: >-
  Holds replica and resource floors on a schedule, and restores the owner's
  values afterwards
displayName: Scheduled Scaler
install: |
  Write a manifest for the policy, then add your settings:

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy registry://registry.invalid/wherewhen/scheduled-scaler:v0.1.0
  ```
keywords:
- schedule
- cron
- autoscaling
- hpa
- keda
- tortoise
license: Apache-2.0
name: scheduled-scaler
version: "0.1.0"
