# Rancher's form for the common settings. Its YAML editor takes the rest.
questions:
- variable: rules
  label: Rules
  type: sequence[
  description: Annotations that hold while a window is open.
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
  - variable: schedule.type
    label: Schedule type
    type: enum
    options:
    - cron
    - time
    default: cron
  - variable: schedule.cronExpression
    label: Opens at (cron)
    type: string
  - variable: schedule.duration
    label: Stays open for (cron)
    type: string
  - variable: schedule.startAt
    label: Start (time)
    type: string
  - variable: schedule.finishAt
    label: End (time)
    type: string
  - variable: annotations
    label: Annotations
    type: map[
    required: true
- variable: allowedPrefixes
  label: Allowed key prefixes
  type: array[
  description: Every key must start with one of these.
  group: Settings
- variable: defaultTimeZone
  label: Default time zone
  type: string
  description: An IANA name, such as Europe/Berlin.
  group: Settings
  default: UTC
- variable: onError
  label: When a cluster read fails
  type: enum
  description: admit passes the object unchanged, with a warning.
  group: Settings
  options:
  - admit
  - reject
  default: admit
