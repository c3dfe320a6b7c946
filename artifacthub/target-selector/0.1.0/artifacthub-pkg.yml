# Written by `make generate` from policies/target-selector.
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: v1
      kind: Namespace
    - apiVersion: argoproj.io/v1alpha1
      kind: Application
    - apiVersion: wherewhen.policy/v1alpha1
      kind: TargetScheduling
    - apiVersion: landscaper-service.gardener.cloud/v1alpha1
      kind: TargetScheduling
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
    - variable: strategy
      label: Strategy
      type: enum
      description: balanced follows load; hashed needs none, and suits bursts.
      group: Settings
      options:
      - balanced
      - hashed
      default: balanced
    - variable: whenRulesHaveNoTarget
      label: When no target of a rule exists
      type: enum
      group: Settings
      options:
      - fallback
      - reject
      default: fallback
    - variable: allowReassignment
      label: Allow reassignment
      type: boolean
      group: Settings
      default: false
    - variable: writeTo.name
      label: Field that gets the target
      type: string
      description: Such as spec.destination.name.
      group: Settings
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
  kubewarden/resources: Namespace, Application, LandscaperDeployment, TargetScheduling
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
      - argoproj.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - applications
    - apiGroups:
      - landscaper-service.gardener.cloud
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - landscaperdeployments
      - targetschedulings
    - apiGroups:
      - wherewhen.policy
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - targetschedulings
containersImages:
- image: registry.invalid/wherewhen/target-selector:v0.1.0
  name: policy
createdAt: "2026-12-25T07:09:57Z"
description: Assigns each new object one cluster, shard or node pool, and keeps it there
displayName: Target Selector
install: |
  Write a manifest for the policy, then add your settings:

  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy registry://registry.invalid/wherewhen/target-selector:v0.1.0
  ```
keywords:
- scheduling
- multi-cluster
- sharding
- tenants
- argo cd
license: Apache-2.0
name: target-selector
version: "0.1.0"
