# Written by `make generate` from policies/affinity-merger.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: v1
      kind: Namespace
  kubewarden/mutation: "true"
  kubewarden/questions-ui: |
    # Rancher's form for the common settings. Its YAML editor takes the rest.
    questions:
    - variable: rules
      label: Rules
      type: sequence[
      description: A pod runs only on nodes that satisfy every rule in scope.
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
      - variable: nodeSelector
        label: Node labels
        type: map[
    - variable: mode
      label: Mode
      type: enum
      description: In verify mode, a request that would be changed is rejected.
      group: Settings
      options:
      - mutate
      - verify
      default: mutate
    - variable: onError
      label: When a cluster read fails
      type: enum
      description: admit passes the object unchanged, with a warning.
      group: Settings
      options:
      - reject
      - admit
      default: reject
  kubewarden/resources: >-
    Pod, DaemonSet, Deployment, StatefulSet, ReplicaSet, ReplicationController,
    Job, CronJob, ConfigMap, DataProtectionApplication
  kubewarden/rules: |
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - pods
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - replicationcontrollers
      - configmaps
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
      - replicasets
      - statefulsets
    - apiGroups:
      - batch
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cronjobs
      - jobs
    - apiGroups:
      - oadp.openshift.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - dataprotectionapplications
containersImages:
- image: registry.invalid/wherewhen/affinity-merger:v0.1.0
  name: policy
createdAt: "2026-12-25T07:09:57Z"
description: Narrows pods to allowed nodes, and refuses those that no node could run
displayName: Affinity Merger
install: |
  Write a manifest for the policy, then add your settings:

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy registry://registry.invalid/wherewhen/affinity-merger:v0.1.0
  ```
keywords:
- scheduling
- affinity
- node pools
- velero
- oadp
license: Apache-2.0
name: affinity-merger
version: "0.1.0"
