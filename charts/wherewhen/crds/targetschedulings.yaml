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
                      description: For messages.
                      type: string
                    priority:
                      description: Of the rules that match, only those with the highest priority count. The default is `0`.
                      format: int64
                      minimum: 0
                      type: integer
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
