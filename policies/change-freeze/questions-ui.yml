# Written by `make generate`, from the policies' contracts.
questions:
- description: User names.
  group: Settings
  label: exempt.users
  type: array[
  variable: exempt.users
- description: Group names.
  group: Settings
  label: exempt.groups
  type: array[
  variable: exempt.groups
- description: Each as NAMESPACE/NAME.
  group: Settings
  label: exempt.serviceAccounts
  type: array[
  variable: exempt.serviceAccounts
- description: Only their members may write the annotations.
  group: Settings
  label: unfreeze.groups
  type: array[
  variable: unfreeze.groups
- description: How far ahead an unfreeze may end.
  group: Settings
  label: unfreeze.maximum
  type: string
  variable: unfreeze.maximum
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
