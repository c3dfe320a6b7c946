# The format is described in tests/suite/cases.rs. `@/` is short for `wherewhen.policy/`.
# Until a step says otherwise, it is 2027-01-06, 12:00 UTC, and the window is open.
anchors:
  - &after "2027-01-07T00:00:00Z"
  - &rule {name: sale, schedule: {type: time, startAt: "2027-01-06T00:00:00Z", finishAt: *after}}
  - &ten {static: {minimumMinReplicas: 10}}
  - &deployments {rules: [{<<: *rule, targetRefs: {kind: Deployment, name: web}, strategy: *ten}]}
  - &record '{"v":1,"fields":{"replicas":{"was":2,"wrote":10}}}'
  - &tortoise {apiVersion: autoscaling.mercari.com/v1beta3, kind: Tortoise}
  - &hpa {kind: HorizontalPodAutoscaler, spec: {maxReplicas: 4}}
cases:
  - case: the stored form of a baseline, version 1
    settings: {rules: [{<<: *rule, targetRefs: {kind: StatefulSet, name: web}, strategy: {static: {minimumMinReplicas: 3, minAllocatedResources: {cpu: 0.5}}}}]}
    steps:
      - create: {kind: StatefulSet, spec: &bare {template: {spec: {containers: [{name: db}]}}}}
        warned: [rolls this StatefulSet]
        because: ['replicas at least 3 (rule "sale")', cpu of db at least 0.5]
        gives:
          metadata:
            annotations:
              "@/scaling-baseline": "{\"v\":1,\"fields\":{\"containers[db].resources.requests.cpu\":{\"wrote\":\"0.5\"},\"replicas\":{\"wrote\":3}},\
                \"created\":[\"containers[db].resources\",\"containers[db].resources.requests\"]}"
      - {unseen: {spec: {template: {spec: {containers: [{name: db, resources: {requests: {cpu: 500m}}}]}}}}, patch: {}}
      - {at: *after, patch: {}, warned: [rolls], gives: {metadata: {annotations: null}, spec: {<<: *bare, replicas: null}}}
  - case: containers are found by name, and a sidecar only if a rule names it
    settings:
      rules:
        - {<<: *rule, targetRefs: {kind: Deployment, name: web}, strategy: {static: {minAllocatedResources: {memory: 1Gi}, containerMinAllocatedResources: [{containerName: mesh, resources: {memory: 64Mi}}]}}}
    steps:
      - create: {kind: Deployment, spec: {template: {spec: {containers: [{name: a, resources: {limits: {memory: 1G}}}, {name: b, resources: {}}], initContainers: [{name: migrate}, {name: mesh}]}}}}
        warned: [rolls]
        gives:
          spec:
            template:
              spec:
                containers: [&a {name: a, resources: {limits: {memory: 1Gi}, requests: {memory: 1Gi}}}, &b {name: b, resources: {requests: {memory: 1Gi}}}]
                initContainers: [{name: migrate}, {name: mesh, resources: {requests: {memory: 64Mi}}}]
      - at: *after
        patch: {spec: {template: {spec: {containers: [*b, *a]}}}}
        warned: [rolls]
        gives: {spec: {template: {spec: {containers: [{name: b, resources: {}}, {name: a, resources: {limits: {memory: 1G}}}], initContainers: [{name: migrate}, {name: mesh}]}}}}
  - case: a stale record takes no replicas away
    settings: *deployments
    steps:
      - {at: *after, create: {kind: Deployment, spec: {replicas: 10}}}
      - {patch: &stale {metadata: {annotations: {"@/scaling-baseline": *record}}}, gives: {metadata: {annotations: null}, spec: {replicas: 10}}}
      - {create: {<<: *stale, kind: Deployment, spec: {replicas: 10}}, gives: {spec: {replicas: 2}}}
  - case: within a window, a stale record does not outrank what the owner has set since
    settings: *deployments
    steps:
      - {create: {kind: Deployment, metadata: {generation: 1}, spec: {replicas: 2}}, gives: *stale}
      - {patch: {spec: {replicas: 6}}, gives: &dated {metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":6,"wrote":10,"after":1}}}'}}}}
      - {unseen: {metadata: {generation: 2}}, patch: *stale, gives: *dated}
      - {at: *after, patch: {}, gives: {spec: {replicas: 6}}}
  - case: what is recorded is a valid pair
    settings: {rules: [{<<: *rule, selector: {}, targetRefs: {kind: HorizontalPodAutoscaler}, strategy: *ten}]}
    steps:
      - {create: {<<: *hpa, spec: {minReplicas: 9, maxReplicas: 4}}, gives: {spec: {minReplicas: 10, maxReplicas: 10}}}
      - {at: *after, patch: {}, gives: {spec: {minReplicas: 9, maxReplicas: 9}}}
  - case: an invalid rule object that aims at a Tortoise's HPA is warned of
    settings: {maximum: {replicas: 20}, rulesFrom: {apiVersion: "@/v1alpha1", kind: ScheduledScaling}}
    steps:
      - cluster: [{kind: ScheduledScaling, spec: {targetRefs: {tortoiseName: slow}}}, {<<: *tortoise, metadata: {name: slow}, status: {targets: {horizontalPodAutoscaler: web}}}]
        create: *hpa
        warned: [skipped ScheduledScaling]
  - case: a forged record restores nothing that a rule could not write
    steps:
      - create:
          kind: Deployment
          metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":{"a":1},"wrote":10},"containers[a].image":{"was":"evil","wrote":"good"}}}'}}
          spec: &intact {replicas: 10, template: {spec: {containers: [{name: a, image: good}]}}}
        gives: {metadata: {annotations: null}, spec: *intact}
  - case: KEDA's default maximum is raised too
    settings: {rules: [{<<: *rule, selector: {}, targetRefs: {kind: ScaledObject}, strategy: {static: {minimumMinReplicas: 150}}}]}
    steps:
      - {create: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {}}, gives: {spec: {minReplicaCount: 150, maxReplicaCount: 150}}}
      - {at: *after, patch: {}, gives: {spec: {}}}
      - create: {apiVersion: other.example/v1, kind: ScaledObject}
  - case: a Tortoise's containers come from its policies
    settings: {rules: [{<<: *rule, targetRefs: {tortoiseName: web}, strategy: {static: {minimumMinReplicas: 10, minAllocatedResources: {cpu: 1}}}}]}
    steps:
      - create: {<<: *tortoise, spec: {}, status: {autoscalingPolicy: [{containerName: app}]}}
        gives: {spec: {maxReplicas: null, resourcePolicy: [&ours {containerName: app, minAllocatedResources: {cpu: "1"}}]}}
      - patch: {spec: {resourcePolicy: [*ours, &theirs {containerName: log, minAllocatedResources: {cpu: 2}}]}}
        gives: {spec: {resourcePolicy: [*ours, *theirs]}}
      - {at: *after, patch: {}, gives: {metadata: {annotations: null}, spec: {resourcePolicy: [*theirs]}}}
  - case: a Tortoise's entries are never reordered
    steps: [{create: {<<: *tortoise, spec: {resourcePolicy: [{containerName: a}, {}, {containerName: b}, {containerName: a}]}}}]
  - case: a Tortoise's HPA, if it has one
    settings: {rules: [{<<: *rule, targetRefs: {tortoiseName: slow}, strategy: *ten}]}
    steps:
      - create: *hpa
      - {cluster: down, patch: {}, warned: [cannot read Tortoise]}
      - {cluster: [{<<: *tortoise, metadata: {name: slow}, status: {targets: {horizontalPodAutoscaler: web}}}], patch: {}, gives: {spec: {minReplicas: 10, maxReplicas: 10}}}
  - case: an invalid object is left for the API server to refuse
    steps: [{create: {<<: *hpa, spec: {minReplicas: 9, maxReplicas: 4}}}]
  - case: a value that is no quantity is not hidden under a floor
    settings: {rules: [{<<: *rule, targetRefs: {kind: Deployment, name: web}, strategy: {static: {minAllocatedResources: {cpu: 1}}}}]}
    steps:
      - create: {kind: Deployment, spec: &garbled {template: {spec: {containers: [{name: a, resources: {requests: {cpu: 6/4}}}]}}}}
        gives: {metadata: {annotations: {"@/scaling-baseline": null}}, spec: *garbled}
  - case: a rule object is no longer due once nothing reads it
    steps: [{create: {kind: ScheduledScaling, metadata: {annotations: {"@/scaling-due": *after}}}, gives: {metadata: {annotations: null}}}]
  - case: faults
    settings:
      maximum: {replicas: 5, memory: 1.5Gi}
      rules:
        - {<<: *rule, name: a, targetRefs: {kind: Deploymnet}, strategy: *ten}
        - {<<: *rule, name: b, targetRefs: {kind: Deployment, name: web}, strategy: {static: {minAllocatedResources: {cpu: 0.0005, memory: 1537Mi, gpu: 1}}}}
        - {<<: *rule, name: c, targetRefs: {kind: ScaledObject, name: web}, strategy: {static: {containerMinAllocatedResources: [&twice {containerName: a, resources: {cpu: -1}}, *twice]}}}
        - {<<: *rule, name: d, targetRefs: {tortoiseName: t, kind: Tortoise}, strategy: {static: {}}}
    faults:
      - 'did you mean "Deployment"?'
      - "rules[0].targetRefs.name: is required"
      - 10 is above the policy's maximum.replicas of 5
      - is finer than 1m
      - 1537Mi is above the policy's maximum.memory of 1.5Gi
      - "gpu: unknown key"
      - "rules[2].strategy.static.containerMinAllocatedResources: cannot apply"
      - must not be negative
      - "[1].containerName: is not unique"
      - "rules[3].targetRefs: takes either"
      - "rules[3].strategy.static: needs at least one"
  - {case: rule objects need a maximum, settings: {rulesFrom: {apiVersion: a/v1, kind: B}}, faults: ["maximum: is required with rulesFrom"]}
