# Written by `make generate` from policies/time-window-annotator.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: scheduler.k8s.io/v1
      kind: AnnotationScheduleRule
    - apiVersion: v1
      kind: Namespace
    - apiVersion: wherewhen.policy/v1alpha1
      kind: AnnotationScheduleRule
  kubewarden/mutation: "true"
  kubewarden/questions-ui: |
    # Written by `make generate`, from the policies' contracts.
    questions:
    - description: Of the rule objects.
      group: Settings
      label: rulesFrom.apiVersion
      type: string
      variable: rulesFrom.apiVersion
    - description: Of the rule objects.
      group: Settings
      label: rulesFrom.kind
      type: string
      variable: rulesFrom.kind
    - description: Reads only the rule objects in this namespace.
      group: Settings
      label: rulesFrom.namespace
      type: string
      variable: rulesFrom.namespace
    - description: Reads only the rule objects with this name.
      group: Settings
      label: rulesFrom.name
      type: string
      variable: rulesFrom.name
    - description: Every key must start with one. Required with rulesFrom.
      group: Settings
      label: allowedPrefixes
      type: array[
      variable: allowedPrefixes
    - default: false
      description: Reads wherewhen.policy/suspend-until on the Namespace too. If the object has one as well, the later time is used.
      group: Settings
      label: namespaceOverrides
      type: boolean
      variable: namespaceOverrides
    - description: A wherewhen.policy/suspend-until that is further ahead than this, such as 24h, is ignored.
      group: Settings
      label: maximumSuspension
      type: string
      variable: maximumSuspension
    - group: Settings
      label: rulesFromNamespaces.matchLabels
      type: map[
      variable: rulesFromNamespaces.matchLabels
    - default: UTC
      description: The IANA zone of schedules that name none.
      group: Settings
      label: defaultTimeZone
      type: string
      variable: defaultTimeZone
    - description: An RFC 3339 time in place of the clock, for tests.
      group: Settings
      label: evaluateAt
      type: string
      variable: evaluateAt
    - description: Keeps the annotations of two copies of the policy apart. It is a DNS label of at most 20 characters.
      group: Settings
      label: instance
      type: string
      variable: instance
    - group: Settings
      label: objectSelector.matchLabels
      type: map[
      variable: objectSelector.matchLabels
    - default: []
      description: Working hours and holidays that schedules can name.
      group: Settings
      hide_input: true
      label: calendars
      sequence_questions:
      - description: A label value, unique in its list.
        label: name
        required: true
        type: string
        variable: name
      - description: An IANA name, such as Europe/Berlin. It is required if a window has no hours.
        label: timeZone
        type: string
        variable: timeZone
      type: sequence[
      variable: calendars
    - default: admit
      description: What happens when the cluster cannot be read. admit leaves the object unchanged, with a warning.
      group: Settings
      label: onError
      options:
      - reject
      - admit
      type: enum
      variable: onError
    - default: false
      description: Applies no rule, and only puts back a record that a write has dropped. The chart sets this for its guard.
      group: Settings
      label: onlyKeepRecords
      type: boolean
      variable: onlyKeepRecords
  kubewarden/resources: AnnotationScheduleRule, DaemonSet, Deployment, Pod, StatefulSet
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
  Write a manifest for the policy. Then put in your own settings, narrow its `rules`, and keep it from `kube-system` with a `namespaceSelector`. For settings that read the cluster, add `--allow-context-aware`, and put any kind that it leaves out in `contextAwareResources`.

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy --settings-json '{"rules":[{"annotations":{"karpenter.sh/do-not-disrupt":"true"},"name":"no-disruption","schedule":{"hours":"Mon-Fri 08:00-18:00 Europe/Berlin"},"selector":{"matchLabels":{"tier":"frontend"}},"targetResources":["pods"]}]}' registry://registry.invalid/wherewhen/time-window-annotator:v0.1.0
  ```
keywords:
- schedule
- cron
- annotations
- maintenance window
license: Apache-2.0
name: time-window-annotator
version: "0.1.0"
