# Written by `make generate`, from the policies' contracts.
questions:
- default: []
  description: Targets that are written out here.
  group: Settings
  hide_input: true
  label: targets
  sequence_questions:
  - description: With its namespace it makes the id, namespace/name or name.
    label: name
    required: true
    type: string
    variable: name
  - description: Lets two targets have the same name.
    label: namespace
    type: string
    variable: namespace
  - description: As intents name it. The default is the namespace.
    label: provider
    type: string
    variable: provider
  - description: The labels by which rules, intents and constraints select it.
    label: labels
    type: map[
    variable: labels
  - default: 1
    description: Its weight among the candidates.
    label: priority
    type: int
    variable: priority
  - default: 0
    description: How many objects it has already.
    label: load
    type: int
    variable: load
  - description: The load at which it is full.
    label: capacity
    type: int
    variable: capacity
  - default: false
    description: Keeps it for the objects that a rule or a constraint sends there.
    label: restricted
    type: boolean
    variable: restricted
  - default: true
    description: An invisible target does not exist, and hides a listed one with its id.
    label: visible
    type: boolean
    variable: visible
  - default: true
    description: One that is not ready is not chosen.
    label: ready
    type: boolean
    variable: ready
  type: sequence[
  variable: targets
- description: A known kind of inventory.
  group: Settings
  label: targetsFrom.preset
  options:
  - landscaper
  - ocm
  - karmada
  - cluster-api
  - cluster-profile
  type: enum
  variable: targetsFrom.preset
- description: Where to look, or * for everywhere. A preset whose objects are in a namespace requires it.
  group: Settings
  label: targetsFrom.namespace
  type: string
  variable: targetsFrom.namespace
- group: Settings
  label: targetsFrom.selector.matchLabels
  type: map[
  variable: targetsFrom.selector.matchLabels
- description: With kind, in place of a preset.
  group: Settings
  label: targetsFrom.apiVersion
  type: string
  variable: targetsFrom.apiVersion
- description: With apiVersion, in place of a preset.
  group: Settings
  label: targetsFrom.kind
  type: string
  variable: targetsFrom.kind
- description: The type of the condition that says that such an object is ready.
  group: Settings
  label: targetsFrom.readyCondition
  type: string
  variable: targetsFrom.readyCondition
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
- description: A label of the object.
  group: Settings
  label: tenantFrom.label
  type: string
  variable: tenantFrom.label
- description: An annotation of the object.
  group: Settings
  label: tenantFrom.annotation
  type: string
  variable: tenantFrom.annotation
- description: A dotted path, such as spec.destination.name.
  group: Settings
  label: tenantFrom.field
  type: string
  variable: tenantFrom.field
- description: A label of the object's Namespace.
  group: Settings
  label: tenantFrom.namespaceLabel
  type: string
  variable: tenantFrom.namespaceLabel
- default: balanced
  description: balanced follows load; hashed needs none, and suits bursts.
  group: Settings
  label: strategy
  options:
  - balanced
  - hashed
  type: enum
  variable: strategy
- default: []
  description: Objects whose annotation names a target add to its inline load, and replace any load that a preset reads.
  group: Settings
  hide_input: true
  label: loadFrom
  sequence_questions:
  - label: apiVersion
    required: true
    type: string
    variable: apiVersion
  - label: kind
    required: true
    type: string
    variable: kind
  - description: Counts only the objects in this namespace.
    label: namespace
    type: string
    variable: namespace
  type: sequence[
  variable: loadFrom
- default: fallback
  description: What happens when no target of the rules that match exists.
  group: Settings
  label: whenRulesHaveNoTarget
  options:
  - fallback
  - reject
  type: enum
  variable: whenRulesHaveNoTarget
- default: false
  description: "Lets an update name another target, or ask for a new choice with wherewhen.policy/reassign: \"true\"."
  group: Settings
  label: allowReassignment
  type: boolean
  variable: allowReassignment
- description: The field that gets the target's name, such as spec.destination.name.
  group: Settings
  label: writeTo.name
  type: string
  variable: writeTo.name
- description: The field that gets the target's namespace.
  group: Settings
  label: writeTo.namespace
  type: string
  variable: writeTo.namespace
- description: A value of those fields that names no target.
  group: Settings
  label: writeTo.placeholder
  type: string
  variable: writeTo.placeholder
- description: Leaves an object alone unless that field holds the placeholder, or names a target.
  group: Settings
  label: writeTo.onlyPlaceholder
  type: boolean
  variable: writeTo.onlyPlaceholder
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
