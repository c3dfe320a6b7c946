# Written by `make generate`, from the policies' contracts.
questions:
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
- description: A number of pods.
  group: Settings
  label: maximum.replicas
  type: int
  variable: maximum.replicas
- description: A quantity, such as 500m.
  group: Settings
  label: maximum.cpu
  type: string
  variable: maximum.cpu
- description: A quantity, such as 1.5Gi.
  group: Settings
  label: maximum.memory
  type: string
  variable: maximum.memory
- description: Leaves the rules in the settings free to ask for more.
  group: Settings
  label: maximum.onlyForRuleObjects
  type: boolean
  variable: maximum.onlyForRuleObjects
- default: false
  description: Lets rule objects have ceiling and sleep.
  group: Settings
  label: allowLowering
  type: boolean
  variable: allowLowering
- default: false
  description: Lets the annotation wherewhen.policy/awake, on an object or its Namespace, replace the sleep rules. Rule objects may then have awake.
  group: Settings
  label: ownerHours
  type: boolean
  variable: ownerHours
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
- group: Settings
  label: rulesFromNamespaces.matchLabels
  type: map[
  variable: rulesFromNamespaces.matchLabels
- default: Asia/Tokyo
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
