# Written by `make generate`, from the policies' contracts.
questions:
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
