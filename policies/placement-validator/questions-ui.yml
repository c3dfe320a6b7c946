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
