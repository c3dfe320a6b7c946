# Written by `make generate`, from the policies' contracts.
questions:
- default: []
  description: A pod runs only on nodes that satisfy every rule in scope. selector is on the pod or pod template.
  group: Settings
  hide_input: true
  label: rules
  sequence_questions:
  - description: No other entry of the list may have the same name.
    label: name
    required: true
    type: string
    variable: name
  - description: The namespaces that it applies in; all, if left out. * stands for any text, as in preview-*.
    label: namespaces
    type: array[
    variable: namespaces
  - default: keep
    description: With rollout, Deployments and StatefulSets replace their pods when the schedule opens or closes.
    label: running
    options:
    - keep
    - rollout
    type: enum
    variable: running
  - description: Labels that are added to the pod's nodeSelector. A pod that has another value for one is refused.
    label: nodeSelector
    type: map[
    variable: nodeSelector
  type: sequence[
  variable: rules
- description: Keys of taints that a pod may tolerate only as far as its rules do.
  group: Settings
  label: reservedTaints
  type: array[
  variable: reservedTaints
- description: Where Velero runs.
  group: Settings
  label: velero.namespace
  type: string
  variable: velero.namespace
- description: The labels that a node must have.
  group: Settings
  label: velero.velero.podConfig.nodeSelector
  type: map[
  variable: velero.velero.podConfig.nodeSelector
- description: The labels that a node must have.
  group: Settings
  label: velero.nodeAgent.podConfig.nodeSelector
  type: map[
  variable: velero.nodeAgent.podConfig.nodeSelector
- description: How many data movers a node runs at once.
  group: Settings
  label: velero.nodeAgent.loadConcurrency.globalConfig
  type: int
  variable: velero.nodeAgent.loadConcurrency.globalConfig
- description: How many data movers may be in preparation at once.
  group: Settings
  label: velero.nodeAgent.loadConcurrency.prepareQueueLength
  type: int
  variable: velero.nodeAgent.loadConcurrency.prepareQueueLength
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
- default: mutate
  description: verify rejects what mutate would change.
  group: Settings
  label: mode
  options:
  - mutate
  - verify
  type: enum
  variable: mode
- group: Settings
  label: pausedBy.namespace
  type: string
  variable: pausedBy.namespace
- group: Settings
  label: pausedBy.name
  type: string
  variable: pausedBy.name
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
