# Written by `make generate`, from the policies' contracts.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scheduledscalings.wherewhen.policy
spec:
  group: wherewhen.policy
  names:
    categories:
    - wherewhen
    kind: ScheduledScaling
    plural: scheduledscalings
    singular: scheduledscaling
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.humanReadableSchedule
      name: Schedule
      type: string
    - jsonPath: .status.nextExecutionTime
      name: Next change
      type: string
    - jsonPath: .status.affectedResources
      name: Affected
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.problem
      name: Problem
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Floors, ceilings or sleep that hold on a schedule, for objects in this namespace.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              exclude:
                description: Objects that the rule leaves out, each as `{kind, name}`. An entry may give only one of the two.
                items:
                  properties:
                    kind:
                      description: A kind that the policy knows, or one of its `kinds`.
                      type: string
                    name:
                      description: The name of an object.
                      type: string
                  type: object
                maxItems: 2000
                type: array
              schedule:
                description: When the rule applies.
                properties:
                  calendar:
                    description: The name of one of the settings' `calendars`, in place of `type`.
                    type: string
                  cronExpression:
                    description: When each window opens, in five fields.
                    type: string
                  duration:
                    description: How long each window lasts, such as 8h.
                    type: string
                  endCronExpression:
                    description: When each window closes, in place of `duration`.
                    type: string
                  endTime:
                    description: The same as `finishAt`.
                    type: string
                  except:
                    description: Days on which no window opens, each a local date or `{from, to}`. A date with no year is for every year.
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  finishAt:
                    description: The end of a one-time window, which is not part of it.
                    type: string
                  hours:
                    description: Days and times, such as `Mon-Fri 07:00-19:00 Europe/Berlin`, or a list of those.
                    x-kubernetes-preserve-unknown-fields: true
                  leadTime:
                    description: Opens each window this much earlier.
                    type: string
                  outside:
                    description: Holds whenever the windows are closed. The default is `false`.
                    type: boolean
                  startAt:
                    description: The start of a one-time window.
                    type: string
                  startTime:
                    description: The same as `startAt`.
                    type: string
                  timeZone:
                    description: An IANA name, such as Europe/Berlin.
                    type: string
                  type:
                    description: "`time` and `datetime` are the same. A schedule has one of this, `hours` and `calendar`."
                    enum:
                    - time
                    - datetime
                    - cron
                    type: string
                type: object
              selector:
                description: Which objects in this namespace the rule applies to.
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                    type: object
                type: object
              strategy:
                description: "Exactly one. `static` holds floors: at least one of `minimumMinReplicas`, `minAllocatedResources: {cpu, memory}` and `containerMinAllocatedResources: [{containerName, resources}]`. `ceiling` takes `replicas`, `minReplicas` or both. `sleep` and `awake` are `{}`."
                minProperties: 1
                properties:
                  awake:
                    description: Keeps any sleep from applying, so that the objects run at their owners' values.
                    type: object
                  ceiling:
                    description: What the objects have at most.
                    minProperties: 1
                    properties:
                      minReplicas:
                        description: Caps an autoscaler's minimum alone.
                        format: int32
                        minimum: 0
                        type: integer
                      replicas:
                        description: The most replicas. On an autoscaler it caps the maximum, and the minimum with it.
                        format: int32
                        minimum: 0
                        type: integer
                    type: object
                  sleep:
                    description: Turns the objects off.
                    type: object
                  static:
                    description: What the objects have at least.
                    minProperties: 1
                    properties:
                      containerMinAllocatedResources:
                        description: The least that named containers request.
                        items:
                          properties:
                            containerName:
                              type: string
                            resources:
                              description: Replaces `minAllocatedResources` for this container, even if it is lower.
                              properties:
                                cpu:
                                  description: A quantity, such as 500m.
                                  x-kubernetes-preserve-unknown-fields: true
                                memory:
                                  description: A quantity, such as 1.5Gi.
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                          required:
                          - containerName
                          - resources
                          type: object
                        type: array
                      minAllocatedResources:
                        description: The least that each container requests.
                        properties:
                          cpu:
                            description: A quantity, such as 500m.
                            x-kubernetes-preserve-unknown-fields: true
                          memory:
                            description: A quantity, such as 1.5Gi.
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      minimumMinReplicas:
                        description: The least replicas.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                type: object
              suspend:
                description: Turns the rule off. The default is `false`.
                type: boolean
              targetRefs:
                description: "The objects that the rule is for: a kind with a name or a `selector`, or a Tortoise. A `sleep` or `awake` rule may leave it out, and then applies to every kind that can sleep."
                properties:
                  apiVersion:
                    description: Tells kinds of one name apart. Its group counts, and any version is taken.
                    type: string
                  kind:
                    description: A kind that the policy knows, or one of its `kinds`.
                    type: string
                  name:
                    description: The name of one object. Without it, the rule needs a `selector`.
                    type: string
                  tortoiseName:
                    description: A Tortoise, and with it the HPA that it manages.
                    type: string
                type: object
            required:
            - schedule
            - strategy
            type: object
          status:
            description: Written by the policy at admission, which is why there is no status subresource.
            properties:
              affectedResources:
                description: The objects on which the rule is in force.
                format: int64
                minimum: 0
                type: integer
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  - status
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              formattedEndTime:
                type: string
              formattedNextStartTime:
                type: string
              formattedStartTime:
                type: string
              humanReadableSchedule:
                type: string
              lastExecutionTime:
                description: The last opening, closing or firing.
                format: date-time
                type: string
              lastTransitionTime:
                description: When the phase last changed.
                format: date-time
                type: string
              message:
                type: string
              nextExecutionTime:
                description: The next opening, closing or firing.
                format: date-time
                type: string
              observed:
                description: What the waker has seen. The conditions `Matched` and `Enforced` follow from it.
                properties:
                  contested:
                    description: The objects on which something keeps undoing the rule.
                    format: int64
                    minimum: 0
                    type: integer
                  lastRefusal:
                    description: What the API server said about one of the overdue objects.
                    type: string
                  overdue:
                    description: The objects that could not be brought up to date.
                    format: int64
                    minimum: 0
                    type: integer
                  unmatched:
                    description: Why the rule matches nothing, if it does not.
                    properties:
                      message:
                        type: string
                      reason:
                        type: string
                    type: object
                type: object
              phase:
                enum:
                - Pending
                - Active
                - Completed
                - Failed
                type: string
              problem:
                description: Why the rule is not doing its work, if it is not.
                type: string
              reason:
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
