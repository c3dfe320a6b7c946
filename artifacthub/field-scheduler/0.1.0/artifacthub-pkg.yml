# Written by `make generate` from policies/field-scheduler.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: v1
      kind: Namespace
  kubewarden/mutation: "true"
  kubewarden/questions-ui: |
    # Written by `make generate`, from the policies' contracts.
    questions:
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
  kubewarden/resources: >-
    Application, AutoscalingRunnerSet, ClusterQueue, HelmRelease, Job,
    Kustomization, NodePool, PodDisruptionBudget, ResourceQuota, VerticalPodAutoscaler
  kubewarden/rules: |
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - resourcequotas
    - apiGroups:
      - actions.github.com
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - autoscalingrunnersets
    - apiGroups:
      - argoproj.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - applications
    - apiGroups:
      - autoscaling.k8s.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - verticalpodautoscalers
    - apiGroups:
      - batch
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - jobs
    - apiGroups:
      - helm.toolkit.fluxcd.io
      apiVersions:
      - v2
      operations:
      - CREATE
      - UPDATE
      resources:
      - helmreleases
    - apiGroups:
      - karpenter.sh
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - nodepools
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - v1beta2
      operations:
      - CREATE
      - UPDATE
      resources:
      - clusterqueues
    - apiGroups:
      - kustomize.toolkit.fluxcd.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - kustomizations
    - apiGroups:
      - policy
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - poddisruptionbudgets
containersImages:
- image: registry.invalid/wherewhen/field-scheduler:v0.1.0
  name: policy
createdAt: "2026-12-30T07:38:46Z"
description: Sets any declared field on a schedule, and restores the owner's value afterwards
displayName: Field Scheduler
install: |
  Write a manifest for the policy. Then put in your own settings, narrow its `rules`, and keep it from `kube-system` with a `namespaceSelector`. For settings that read the cluster, add `--allow-context-aware`, and put any kind that it leaves out in `contextAwareResources`.

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy --settings-json '{"fields":[{"preset":"karpenter-cpu-limit"},{"apiVersion":"v1","kind":"ResourceQuota","name":"gpus","path":"spec.hard[\"requests.nvidia.com/gpu\"]","type":"quantity"}],"rules":[{"name":"small-at-night","names":["default"],"schedule":{"hours":"Mon-Fri 07:00-19:00 Europe/Berlin","outside":true},"set":{"karpenter-cpu-limit":"100"}},{"name":"gpus-at-night","namespaces":["research"],"schedule":{"hours":"20:00-06:00 Europe/Berlin"},"set":{"gpus":"16"}}]}' registry://registry.invalid/wherewhen/field-scheduler:v0.1.0
  ```
keywords:
- schedule
- quota
- karpenter
- kueue
- batch
- deploy window
license: Apache-2.0
name: field-scheduler
version: "0.1.0"
