# The chart's own values. `make generate` adds `policies`, and writes values.schema.json.
$schema: http://json-schema.org/draft-07/schema#
description: This checks the shape of the settings. `wherewhen check` finds every fault.
type: object
additionalProperties: false
required: [kubewardenNamespace, excludedNamespaces, excludeReleaseNamespace, policies, plurals, policyServer, waker]
properties:
  global: {type: object}
  enabled: {type: boolean}
  registry: {type: string, pattern: '^([A-Za-z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)*)?$'}
  tag: {type: string, pattern: '^[A-Za-z0-9._-]*$'}
  kubewardenNamespace: {$ref: '#/definitions/namespace'}
  excludedNamespaces:
    type: array
    items: {$ref: '#/definitions/namespace'}
  excludeReleaseNamespace: {type: boolean}
  drain: {type: boolean}
  plurals:
    type: object
    additionalProperties: {type: string, pattern: '^[a-z0-9-]+$'}
  versions:
    type: object
    additionalProperties: {type: string, pattern: '^v[a-z0-9]+$'}
  teamHours: {type: boolean}
  teamRoles: {type: boolean}
  hooks:
    type: object
    additionalProperties: false
    properties:
      enabled: {type: [boolean, 'null']}
      timeout: {$ref: '#/definitions/duration'}
      abandonWrittenFields: {type: boolean}
  policyServer:
    type: object
    additionalProperties: false
    required: [replicas]
    properties:
      image: {type: string}
      replicas: {type: integer, minimum: 1}
      affinity: {}
      annotations: {}
      env: {}
      imagePullSecret: {}
      insecureSources: {}
      labels: {}
      limits: {}
      maxUnavailable: {}
      metricsPort: {}
      minAvailable: {}
      priorityClassName: {}
      readinessProbePort: {}
      requests: {}
      securityContexts: {}
      sigstoreTrustConfig: {}
      sourceAuthorities: {}
      tolerations: {}
      verificationConfig: {}
      webhookPort: {}
  waker:
    type: object
    additionalProperties: false
    required: [replicas, rate, concurrency, sweepEvery]
    properties:
      enabled: {type: boolean}
      preDeleteCheck: {type: boolean}
      image: {type: string}
      imagePullSecrets:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [name]
          properties:
            name: {type: string}
      replicas: {type: integer, minimum: 1}
      rate: {type: integer, minimum: 0, maximum: 1000000}
      concurrency: {type: integer, minimum: 1, maximum: 1000}
      sweepEvery: {$ref: '#/definitions/duration'}
      objectMemory: {type: integer, minimum: 1, maximum: 65535}
      monitoring:
        type: object
        additionalProperties: false
        properties:
          serviceMonitor: {type: boolean}
          alerts: {type: boolean}
          labels:
            type: object
            additionalProperties: {type: string}
      resources: {type: object}
      nodeSelector:
        type: object
        additionalProperties: {type: string}
      tolerations:
        type: array
        items: {type: object}
      priorityClassName: {type: string}
definitions:
  duration: {type: string, pattern: '^([1-9][0-9]*[smhd])+$'}
  matchConditions:
    type: array
    # The API server takes 64. The chart adds one to a guard, and three to a freeze.
    maxItems: 63
    items:
      type: object
      additionalProperties: false
      required: [name, expression]
      properties:
        name: {type: string, minLength: 1}
        expression: {type: string, minLength: 1}
  namespace: {type: string, pattern: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$'}
  selector:
    type: object
    additionalProperties: false
    properties:
      matchLabels:
        type: object
        additionalProperties: {type: string}
      matchExpressions:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [key, operator]
          properties:
            key: {type: string}
            operator:
              enum: [In, NotIn, Exists, DoesNotExist]
            values:
              type: array
              items: {type: string}
