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
