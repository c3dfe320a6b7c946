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
- description: A label of the object.
  group: Settings
  label: intentFrom.label
  type: string
  variable: intentFrom.label
- description: An annotation of the object.
  group: Settings
  label: intentFrom.annotation
  type: string
  variable: intentFrom.annotation
- description: A dotted path, such as spec.destination.name.
  group: Settings
  label: intentFrom.field
  type: string
  variable: intentFrom.field
- description: A label of the object's Namespace.
  group: Settings
  label: intentFrom.namespaceLabel
  type: string
  variable: intentFrom.namespaceLabel
- description: A label of the object.
  group: Settings
  label: chosenFrom.label
  type: string
  variable: chosenFrom.label
- description: An annotation of the object.
  group: Settings
  label: chosenFrom.annotation
  type: string
  variable: chosenFrom.annotation
- description: A dotted path, such as spec.destination.name.
  group: Settings
  label: chosenFrom.field
  type: string
  variable: chosenFrom.field
- description: A label of the object's Namespace.
  group: Settings
  label: chosenFrom.namespaceLabel
  type: string
  variable: chosenFrom.namespaceLabel
- default: false
  description: Rejects an object that has no intent.
  group: Settings
  label: requireIntent
  type: boolean
  variable: requireIntent
- default: false
  description: Writes the groups, and chooses clusters if none are chosen. The policy must then be mutating.
  group: Settings
  label: record
  type: boolean
  variable: record
- default: []
  description: "With record: fields that are written from the chosen clusters, for a delivery system to read."
  group: Settings
  hide_input: true
  label: writeTo
  sequence_questions:
  - description: A dotted path, in which a number is a position in a list.
    label: field
    required: true
    type: string
    variable: field
  type: sequence[
  variable: writeTo
- default: []
  description: Which clusters the objects in scope may use.
  group: Settings
  hide_input: true
  label: constraints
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
  - default: false
    description: Lets these objects use restricted clusters.
    label: allowRestricted
    type: boolean
    variable: allowRestricted
  - default: false
    description: Rejects an object that has no chosen cluster, which is otherwise only warned of.
    label: requireChosen
    type: boolean
    variable: requireChosen
  - default: false
    description: The chosen clusters are never all in maintenance at once, within 400 days.
    label: staggerMaintenance
    type: boolean
    variable: staggerMaintenance
  type: sequence[
  variable: constraints
- default: []
  description: Objects whose chosen clusters name a target add to its inline load, and replace any load that a preset reads.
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
- default: false
  description: "With record, lets an update ask for a new choice with wherewhen.policy/reassign: \"true\"."
  group: Settings
  label: allowReassignment
  type: boolean
  variable: allowReassignment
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
