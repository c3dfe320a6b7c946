# Rancher's form for the common settings. Its YAML editor takes the rest.
questions:
- variable: rules
  label: Rules
  type: sequence[
  description: Floors that hold while a window is open.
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
  - variable: targetRefs.kind
    label: Kind
    type: enum
    options:
    - HorizontalPodAutoscaler
    - ScaledObject
    - Deployment
    - StatefulSet
    - Tortoise
    default: HorizontalPodAutoscaler
  - variable: targetRefs.name
    label: Object name
    type: string
    required: true
  - variable: strategy.static.minimumMinReplicas
    label: Least replicas
    type: int
    required: true
- variable: maximum.replicas
  label: Most replicas that a rule may ask for
  type: int
  group: Settings
- variable: defaultTimeZone
  label: Default time zone
  type: string
  description: An IANA name, such as Europe/Berlin.
  group: Settings
  default: Asia/Tokyo
- variable: onError
  label: When a cluster read fails
  type: enum
  description: admit passes the object unchanged, with a warning.
  group: Settings
  options:
  - admit
  - reject
  default: admit
