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
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Replica and resource floors that hold on a schedule, for objects in this namespace.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              schedule:
                description: When it holds; see `docs/schedules.md`.
                properties:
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
                    description: Days on which `cronExpression` does not fire, each a local date or `{from, to}`.
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  finishAt:
                    description: The end of a one-time window, which is not part of it.
                    type: string
                  leadTime:
                    description: Opens each window this much earlier.
                    type: string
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
                    description: "`time` and `datetime` are the same."
                    enum:
                    - time
                    - datetime
                    - cron
                    type: string
                required:
                - type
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
                description: "The floors. `static` takes at least one of `minimumMinReplicas`, `minAllocatedResources: {cpu, memory}` and `containerMinAllocatedResources: [{containerName, resources}]`."
                properties:
                  static:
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
                required:
                - static
                type: object
              suspend:
                description: Makes the rule as if absent. The default is `false`.
                type: boolean
              targetRefs:
                description: A kind with a name or a `selector`, or else a Tortoise.
                properties:
                  kind:
                    description: The kind of the objects.
                    enum:
                    - HorizontalPodAutoscaler
                    - ScaledObject
                    - Deployment
                    - StatefulSet
                    - Tortoise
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
            - targetRefs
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
              phase:
                enum:
                - Pending
                - Active
                - Completed
                - Failed
                type: string
              reason:
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
