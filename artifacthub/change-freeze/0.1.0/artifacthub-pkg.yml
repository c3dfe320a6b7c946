# Written by `make generate` from policies/change-freeze.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: v1
      kind: Namespace
  kubewarden/mutation: "false"
  kubewarden/questions-ui: |
    # Written by `make generate`, from the policies' contracts.
    questions:
    - description: User names.
      group: Settings
      label: exempt.users
      type: array[
      variable: exempt.users
    - description: Group names.
      group: Settings
      label: exempt.groups
      type: array[
      variable: exempt.groups
    - description: Each as NAMESPACE/NAME.
      group: Settings
      label: exempt.serviceAccounts
      type: array[
      variable: exempt.serviceAccounts
    - description: Only their members may write the annotations.
      group: Settings
      label: unfreeze.groups
      type: array[
      variable: unfreeze.groups
    - description: How far ahead an unfreeze may end.
      group: Settings
      label: unfreeze.maximum
      type: string
      variable: unfreeze.maximum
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
    - default: reject
      description: What happens when the cluster cannot be read. admit leaves the object unchanged, with a warning.
      group: Settings
      label: onError
      options:
      - reject
      - admit
      type: enum
      variable: onError
  kubewarden/resources: CronJob, DaemonSet, Deployment, Rollout, StatefulSet
  kubewarden/rules: |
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
containersImages:
- image: registry.invalid/wherewhen/change-freeze:v0.1.0
  name: policy
createdAt: "2026-12-30T07:38:46Z"
description: Refuses deploys on a schedule, and lets those on call lift that for a while
displayName: Change Freeze
install: |
  Write a manifest for the policy. Then put in your own settings, narrow its `rules`, and keep it from `kube-system` with a `namespaceSelector`. For settings that read the cluster, add `--allow-context-aware`, and put any kind that it leaves out in `contextAwareResources`.

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy --settings-json '{"rules":[{"message":"Ask in the release channel.","name":"black-friday","namespaceSelector":{"matchLabels":{"env":"prod"}},"schedule":{"finishAt":"2027-11-30 00:00","startAt":"2027-11-25 00:00","timeZone":"Europe/Berlin","type":"time"}},{"deny":["change"],"name":"deploy-hours","namespaces":["payments"],"schedule":{"hours":"Mon-Thu 09:00-16:00 Europe/Berlin","outside":true}}],"unfreeze":{"groups":["on-call"],"maximum":"4h"}}' registry://registry.invalid/wherewhen/change-freeze:v0.1.0
  ```
keywords:
- freeze
- deploy window
- schedule
- change management
- on call
license: Apache-2.0
name: change-freeze
version: "0.1.0"
