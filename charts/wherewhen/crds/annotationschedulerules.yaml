apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: annotationschedulerules.wherewhen.policy}
spec:
  group: wherewhen.policy
  scope: Namespaced
  names:
    kind: AnnotationScheduleRule
    plural: annotationschedulerules
    singular: annotationschedulerule
    categories: [wherewhen]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Schedule, type: string, jsonPath: .status.humanReadableSchedule}
        - {name: Next change, type: string, jsonPath: .status.nextExecutionTime}
        - {name: Affected, type: integer, jsonPath: .status.affectedResources}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: Annotations that hold on a schedule, for objects in this namespace.
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [schedule, annotations]
              properties:
                schedule:
                  type: object
                  required: [type]
                  properties:
                    type:
                      type: string
                      description: time and datetime are the same.
                      enum: [time, datetime, cron]
                    timeZone: {type: string, description: 'An IANA name, such as Europe/Berlin.'}
                    leadTime: {type: string, description: Opens each window this much earlier.}
                    startAt: {type: string, description: The start of a one-time window.}
                    finishAt: {type: string, description: 'Its end, which is not part of it.'}
                    startTime: {type: string, description: The same as startAt.}
                    endTime: {type: string, description: The same as finishAt.}
                    cronExpression: {type: string, description: 'When each window opens, in five fields.'}
                    duration: {type: string, description: 'How long each window lasts, such as 8h.'}
                    endCronExpression: {type: string, description: 'When each window closes, in place of duration.'}
                    except:
                      type: array
                      description: Days on which cronExpression does not fire.
                      items: {description: 'A local date, or {from, to}.', x-kubernetes-preserve-unknown-fields: true}
                    action:
                      type: string
                      description: Sets or removes the annotations at each firing, in place of a window.
                      enum: [apply, remove]
                suspend: {type: boolean, description: Makes the rule as if absent.}
                selector:
                  type: object
                  description: Which objects in this namespace the rule applies to.
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator:
                            type: string
                            enum: [In, NotIn, Exists, DoesNotExist]
                          values:
                            type: array
                            items: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                targetResources:
                  type: array
                  minItems: 1
                  description: Plural names. The default is pods, deployments, statefulsets and daemonsets.
                  items: {type: string}
                annotations:
                  type: object
                  minProperties: 1
                  additionalProperties: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                priority: {type: integer, format: int64, description: 'Among rule objects that claim a key, the highest wins.'}
            status:
              type: object
              description: Written by the policy at admission, which is why there is no status subresource.
              properties:
                phase:
                  type: string
                  enum: [Pending, Active, Completed, Failed]
                reason: {type: string}
                message: {type: string}
                lastTransitionTime: {type: string, description: When the phase last changed., format: date-time}
                lastExecutionTime: {type: string, description: 'The last opening, closing or firing.', format: date-time}
                nextExecutionTime: {type: string, description: 'The next opening, closing or firing.', format: date-time}
                humanReadableSchedule: {type: string}
                formattedStartTime: {type: string}
                formattedEndTime: {type: string}
                formattedNextStartTime: {type: string}
                affectedResources: {type: integer, minimum: 0, description: The objects on which the rule is in force.}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
