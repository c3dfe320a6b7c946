apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: targetschedulings.wherewhen.policy}
spec:
  group: wherewhen.policy
  scope: Namespaced
  names:
    kind: TargetScheduling
    plural: targetschedulings
    singular: targetscheduling
    categories: [wherewhen]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Rules that send objects to particular targets.
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              properties:
                rules:
                  type: array
                  maxItems: 2000
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      priority: {type: integer, minimum: 0, format: int64}
                      targets:
                        type: array
                        description: A name without a namespace means every target of that name.
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                            namespace: {type: string}
                      serviceTargetConfigs:
                        type: array
                        description: The same as targets.
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                            namespace: {type: string}
                      serviceTargetConfig:
                        type: array
                        description: The same as targets.
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                            namespace: {type: string}
                      selector:
                        type: array
                        description: All terms must match.
                        items:
                          type: object
                          minProperties: 1
                          maxProperties: 1
                          properties:
                            matchTenant:
                              type: object
                              required: [id]
                              properties:
                                id: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                            matchLabel:
                              type: object
                              required: [name, value]
                              properties:
                                name: {type: string}
                                value: {description: Text. An unquoted integer or boolean is read as its text., x-kubernetes-preserve-unknown-fields: true}
                            and:
                              type: array
                              minItems: 1
                              items: {type: object, description: A term., x-kubernetes-preserve-unknown-fields: true}
                            or:
                              type: array
                              minItems: 1
                              items: {type: object, description: A term., x-kubernetes-preserve-unknown-fields: true}
                            not: {type: object, description: 'A term. A schema cannot recurse, so the policy checks nested terms.', x-kubernetes-preserve-unknown-fields: true}
