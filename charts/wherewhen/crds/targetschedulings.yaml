# Written by `make generate`, from the policies' contracts.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: targetschedulings.wherewhen.policy
spec:
  group: wherewhen.policy
  names:
    categories:
    - wherewhen
    kind: TargetScheduling
    plural: targetschedulings
    singular: targetscheduling
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Rules that send objects to particular targets.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              rules:
                description: Which objects go to which targets.
                items:
                  properties:
                    name:
                      description: What messages call the rule.
                      type: string
                    priority:
                      description: Of the rules that match, only those with the highest priority count. The default is `0`.
                      format: int64
                      minimum: 0
                      type: integer
                    schedule:
                      description: When the rule applies. Without it, the rule always does.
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
                      description: Terms that must all match.
                      items:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          and:
                            description: Terms that must all match.
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            type: array
                          matchLabel:
                            properties:
                              name:
                                type: string
                              value:
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - name
                            - value
                            type: object
                          matchTenant:
                            properties:
                              id:
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - id
                            type: object
                          not:
                            description: A term that must not match.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          or:
                            description: Terms of which one must match.
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            type: array
                        type: object
                      type: array
                    serviceTargetConfig:
                      description: The same as `targets`.
                      items:
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                          namespace:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    serviceTargetConfigs:
                      description: The same as `targets`.
                      items:
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                          namespace:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    targetSelector:
                      description: "In place of `targets`: every target with these labels, restricted or not."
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
                    targets:
                      description: A reference without a `namespace` means every target of that name.
                      items:
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                          namespace:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                  type: object
                maxItems: 2000
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
