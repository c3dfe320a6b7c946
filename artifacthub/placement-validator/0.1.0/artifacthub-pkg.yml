# Written by `make generate` from policies/placement-validator.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: v1
      kind: Namespace
    - apiVersion: landscaper-service.gardener.cloud/v1alpha1
      kind: ServiceTargetConfig
    - apiVersion: cluster.open-cluster-management.io/v1
      kind: ManagedCluster
    - apiVersion: cluster.karmada.io/v1alpha1
      kind: Cluster
    - apiVersion: cluster.x-k8s.io/v1beta2
      kind: Cluster
    - apiVersion: multicluster.x-k8s.io/v1alpha1
      kind: ClusterProfile
  kubewarden/mutation: "true"
  kubewarden/questions-ui: |
    # Rancher's form for the common settings. Its YAML editor takes the rest.
    questions:
    - variable: targets
      label: Targets
      type: sequence[
      description: Give targets here, a preset below, or both.
      group: Settings
      hide_input: true
      default: []
      sequence_questions:
      - variable: name
        label: Name
        type: string
        required: true
      - variable: provider
        label: Provider
        type: string
      - variable: labels
        label: Labels
        type: map[
      - variable: priority
        label: Priority
        type: int
        default: 1
      - variable: capacity
        label: Capacity
        type: int
      - variable: restricted
        label: Restricted
        type: boolean
        default: false
    - variable: targetsFrom.preset
      label: Inventory in the cluster
      type: enum
      group: Settings
      options:
      - landscaper
      - ocm
      - karmada
      - cluster-api
      - cluster-profile
    - variable: targetsFrom.namespace
      label: Namespace of that inventory
      type: string
      description: Needed by landscaper, cluster-api and cluster-profile; * for all.
      group: Settings
    - variable: constraints
      label: Constraints
      type: sequence[
      description: Which clusters the objects in scope may use.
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
      - variable: targetSelector.matchLabels
        label: Cluster labels
        type: map[
      - variable: allowRestricted
        label: Allow restricted clusters
        type: boolean
        default: false
    - variable: requireIntent
      label: Require an intent
      type: boolean
      group: Settings
      default: false
    - variable: record
      label: Record groups and choose clusters
      type: boolean
      description: The policy must then be mutating.
      group: Settings
      default: false
    - variable: onError
      label: When a cluster read fails
      type: enum
      description: admit passes the object unchanged, with a warning.
      group: Settings
      options:
      - reject
      - admit
      default: reject
  kubewarden/resources: Deployment, StatefulSet, Application
  kubewarden/rules: |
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
      - applications
containersImages:
- image: registry.invalid/wherewhen/placement-validator:v0.1.0
  name: policy
createdAt: "2026-12-25T07:09:57Z"
description: >-
  Checks and resolves allOf and anyOf placement intents against a cluster
  inventory
displayName: Placement Validator
install: |
  Write a manifest for the policy, then add your settings:

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy registry://registry.invalid/wherewhen/placement-validator:v0.1.0
  ```
keywords:
- placement
- multi-cluster
- data residency
- emco
license: Apache-2.0
name: placement-validator
version: "0.1.0"
