# The format is described in tests/tables/case.rs. `@/` is short for `wherewhen.policy/`.
# Until a step says otherwise, it is 2027-01-06, 12:00 UTC, and the window is open.
anchors:
  - &after "2027-01-07T00:00:00Z"
  - &rule {name: sale, schedule: {type: time, startAt: "2027-01-06T00:00:00Z", finishAt: *after}}
  - &ten {static: {minimumMinReplicas: 10}}
  - &deployments {rules: [{<<: *rule, targetRefs: {kind: Deployment, name: web}, strategy: *ten}]}
  - &record '{"v":1,"fields":{"replicas":{"was":2,"wrote":10}}}'
  - &tortoise {apiVersion: autoscaling.mercari.com/v1beta3, kind: Tortoise}
  - &hpa {kind: HorizontalPodAutoscaler, spec: {maxReplicas: 4}}
  - &on_hpa {<<: *rule, targetRefs: {kind: HorizontalPodAutoscaler, name: web}}
  - &first {rules: [{<<: *on_hpa, strategy: *ten}]}
  - &second {instance: second, rules: [{<<: *on_hpa, schedule: {type: time, startAt: "2027-01-06T06:00:00Z", finishAt: "2027-01-08T00:00:00Z"}, strategy: {static: {minimumMinReplicas: 7}}}]}
  - &one_cpu {<<: *rule, selector: {}, strategy: {static: {minAllocatedResources: {cpu: 1}}}}
  - &small {containers: [{name: a, resources: {limits: {cpu: 2}, requests: {cpu: 100m}}}]}
  - &floored {containers: [{name: a, resources: {limits: {cpu: 2}, requests: {cpu: "1"}}}]}
  - &by_kubectl {managedFields: [{manager: kubectl, operation: Update}]}
  - &objects {maximum: {replicas: 20}, rulesFrom: &source {apiVersion: "@/v1alpha1", kind: ScheduledScaling}}
  - &spec {schedule: {type: time, startAt: "2027-01-06T00:00:00Z", finishAt: *after}, targetRefs: {tortoiseName: slow}, strategy: *ten}
  - &nights {<<: *rule, name: nights, namespaces: [shop], strategy: {sleep: {}}}
  - &sleep {rules: [*nights]}
  - &web {kind: Deployment, spec: {replicas: 3}}
  - &asleep {spec: {replicas: 0}}
  - &no_pod [no pod starts]
  - &keda {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
  - &database {apiVersion: example.com/v1, kind: Database, replicas: spec.size.pods}
  - &office {name: office, timeZone: UTC, windows: [{type: cron, cronExpression: "0 7 * * *", duration: 4h}]}
  - &home {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
cases:
  - case: the stored form of a baseline, version 1
    settings: {rules: [{<<: *rule, targetRefs: {kind: StatefulSet, name: web}, strategy: {static: {minimumMinReplicas: 3, minAllocatedResources: {cpu: 0.5}}}}]}
    steps:
      - create: {kind: StatefulSet, spec: &bare {template: {spec: {containers: [{name: db}]}}}}
        warned: [rolls this StatefulSet, no limit (cpu of db)]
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
        warned: [rolls, "no limit (memory of b, memory of mesh)"]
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
    steps: [{create: {kind: ScheduledScaling, metadata: {annotations: {"@/scaling-due": *after}}}, gives: {metadata: {annotations: null}, status: {phase: Pending, reason: NotRead}}}]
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
  - {case: an instance is a short DNS label, settings: {instance: Far-too-long-for-an-instance}, faults: ["instance: ", at most 20]}
  - case: a far name gets the choices, and no guess
    settings: {holidays: [], defaultTimeZone: IST, rules: [{<<: *rule, targetRefs: {kind: HPA, name: web}, strategy: *ten}]}
    faults: ["holidays: unknown key; the choices are rules, rulesFrom", '"IST" is not an IANA time zone; name one by its region', 'CronJob, Tortoise']
  - case: a second install waits for the field, and then takes it
    settings: [*first, *second]
    steps:
      - create: &three {kind: HorizontalPodAutoscaler, spec: {minReplicas: 3, maxReplicas: 50}}
        warned: ["leaves minReplicas alone: the install with no instance holds it"]
        gives: {metadata: {annotations: {"@/scaling-rules.second": sale, "@/scaling-baseline.second": null}}, spec: {minReplicas: 10}}
      - {at: *after, patch: {}, gives: {metadata: {annotations: {"@/scaling-baseline": null}}, spec: {minReplicas: 7}}}
      - {at: "2027-01-08T00:00:00Z", patch: {}, gives: {metadata: {annotations: null}, spec: {minReplicas: 3}}}
  - case: an owner's edit or manifest does not hand a field to the install that runs first
    settings: [*second, *first]
    steps:
      - {at: "2027-01-06T01:00:00Z", create: *three, gives: {spec: {minReplicas: 10}}}
      - {at: "2027-01-06T12:00:00Z", put: *three, warned: &held [holds it], gives: {spec: {minReplicas: 10}}}
      - {patch: {spec: {minReplicas: 4}}, warned: *held, gives: {spec: {minReplicas: 10}}}
      - {settings: [{instance: second}, {}], patch: {}, gives: {metadata: {annotations: null}, spec: {minReplicas: 4}}}
  - case: an object that loses the labels of the objectSelector is restored
    settings: {<<: *first, objectSelector: {matchLabels: {scale: "yes"}}}
    steps:
      - {create: {<<: *three, metadata: {labels: {scale: "yes"}}}, gives: {spec: {minReplicas: 10}}}
      - {patch: {metadata: {labels: null}}, gives: {metadata: {annotations: null}, spec: {minReplicas: 3}}}
  - case: a generation from another object's life does not count
    settings: *deployments
    steps:
      - create: {kind: Deployment, metadata: {generation: 1, annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":2,"wrote":10,"after":41}}}'}}, spec: {replicas: 10}}
        gives: *stale
      - {patch: {spec: {replicas: 4}}, gives: {spec: {replicas: 10}}}
      - {at: *after, patch: {}, gives: {spec: {replicas: 4}}}
  - case: a rollback to the floored copy of the template says that it changes nothing
    settings: {rules: [{<<: *one_cpu, targetRefs: {kind: Deployment}}]}
    steps:
      - {at: *after, create: {kind: Deployment, spec: {template: {spec: *small}}}}
      - patch:
          metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"containers[a].resources.requests.cpu":{"was":"100m","wrote":"1"}}}'}}
          spec: {template: {spec: *floored}}
        warned: [--to-revision]
        gives: {spec: {template: {spec: *small}}}
  - case: a floor that a StatefulSet's rollback brings back is not the owner's, but one that the owner sets is
    settings: {rules: [{<<: *one_cpu, targetRefs: {kind: StatefulSet}}]}
    steps:
      - {at: *after, create: {kind: StatefulSet, spec: {template: {spec: *small}}}}
      - {patch: {metadata: *by_kubectl, spec: {template: {spec: *floored}}}, warned: [--to-revision], gives: {spec: {template: {spec: *small}}}}
      - {patch: {spec: {template: {spec: *floored}}}, request: {options: {fieldManager: kubectl-edit}}}
  - case: a controller is named, once a floor changes something
    settings: *deployments
    steps:
      - {create: {kind: Deployment, metadata: {ownerReferences: [{kind: Kafka, name: k, controller: true}]}, spec: {replicas: 11}}, gives: {spec: {replicas: 11}}}
      - {patch: {spec: {replicas: 1}}, warned: [controlled by Kafka "k"], gives: {spec: {replicas: 10}}}
  - case: the idle count comes back only below the minimum
    settings: {rules: [{<<: *rule, selector: {}, targetRefs: {kind: ScaledObject}, strategy: *ten}]}
    steps:
      - {create: &idle {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {idleReplicaCount: 0, minReplicaCount: 12}}, gives: {spec: {idleReplicaCount: null, minReplicaCount: 12}}}
      - {at: *after, patch: {}, gives: *idle}
      - {at: "2027-01-06T12:00:00Z", patch: {}, gives: {spec: {idleReplicaCount: null}}}
      - {patch: {spec: {minReplicaCount: 0}}, gives: {spec: {minReplicaCount: 10}}}
      - {patch: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}, warned: [has no effect]}
      - {at: *after, patch: {}, gives: {spec: {idleReplicaCount: null, minReplicaCount: 0}}}
  - case: pod-level resources cover the containers, the sidecars and the largest init container
    settings: {rules: [{<<: *one_cpu, targetRefs: {kind: Deployment}}]}
    steps:
      - create:
          kind: Deployment
          spec:
            template:
              spec:
                resources: &pod_level {requests: {cpu: 900m, memory: 1Gi}, limits: {cpu: 2200m}}
                initContainers: [{name: mesh, restartPolicy: Always, resources: {requests: {cpu: 250m}}}, {name: once, resources: {requests: {cpu: 600m}}}]
                containers: [&capped {name: a, resources: {limits: {cpu: 2}, requests: {cpu: 100m}}}, {<<: *capped, name: b}]
        warned: [rolls]
        gives: {spec: {template: {spec: {resources: {requests: {cpu: 2250m, memory: 1Gi}, limits: {cpu: 2250m}}}}}}
      - {at: *after, patch: {}, warned: [rolls], gives: {metadata: {annotations: null}, spec: {template: {spec: {resources: *pod_level}}}}}
  - case: a pod-level total comes back no lower than what the owner's containers need by then
    settings: {rules: [{<<: *one_cpu, targetRefs: {kind: Deployment}}]}
    steps:
      - {create: {kind: Deployment, spec: {template: {spec: {<<: *small, resources: {requests: {cpu: 200m}}}}}}, warned: [rolls], gives: {spec: {template: {spec: {resources: {requests: {cpu: "1"}}}}}}}
      - at: *after
        patch: {spec: {template: {spec: {containers: [{name: a, resources: {requests: {cpu: 700m}}}]}}}}
        warned: [rolls]
        gives: {spec: {template: {spec: {resources: {requests: {cpu: 700m}}}}}}
  - case: a rule object that cannot be evaluated holds up no other, and keeps what it had written
    settings: *objects
    steps:
      - cluster: &rules [{kind: ScheduledScaling, metadata: {name: slow}, spec: *spec}, {kind: ScheduledScaling, spec: {<<: *spec, targetRefs: {kind: HorizontalPodAutoscaler, name: web}, strategy: {static: {minimumMinReplicas: 5}}}}]
        unreadable: Tortoise
        create: *three
        warned: [skipped ScheduledScaling "slow"]
        gives: {spec: {minReplicas: 5}}
      - unseen: {metadata: {annotations: {"@/scaling-rules": "slow,web", "@/scaling-baseline": '{"v":1,"fields":{"minReplicas":{"was":3,"wrote":10}}}'}}, spec: {minReplicas: 10}}
        unreadable: Tortoise
        patch: {}
        warned: [taken to apply as before]
      - {at: *after, unreadable: Tortoise, patch: {}, warned: [cannot be evaluated], gives: {spec: {minReplicas: 3}}}
  - case: a rule object is pending where no install reads it
    settings: [&elsewhere {<<: *objects, instance: other, rulesFrom: {<<: *source, namespace: elsewhere}}]
    steps:
      - {create: {kind: ScheduledScaling, spec: *spec}, warned: [no effect], gives: {status: {phase: Pending, reason: NotRead}}}
      - {settings: [*objects, *elsewhere], patch: {}, gives: {status: {phase: Active}}}
  - case: only Tortoise's own kind may have a status in its spec
    settings: {<<: *objects, rulesFrom: {<<: *source, apiVersion: &mercari autoscaling.mercari.com/v1alpha1}}
    steps:
      - create: {apiVersion: *mercari, kind: ScheduledScaling, spec: {<<: *spec, status: Inactive}}
      - {settings: *objects, create: {kind: ScheduledScaling, spec: {<<: *spec, status: Inactive}}, refused: [spec.status]}
  - case: a probe is answered on a dry run, by each install that could decide
    settings: [*first, {instance: idle}, {<<: *objects, instance: blind}]
    steps:
      - cluster: down
        create: {<<: *three, metadata: {annotations: {"@/probe": ""}}}
        request: {dryRun: true}
        warned: [cannot read]
        gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=changes,scheduled-scaler.idle=keeps"}}}
      - {settings: {}, create: {<<: *three, metadata: {annotations: {"@/probe": ""}}}}
  - case: a probe says what sleep holds back, and what is left of that after a manual scale
    settings: *sleep
    steps:
      - create: &sized
          kind: Deployment
          spec:
            replicas: 3
            template:
              spec:
                initContainers: [{name: mesh, restartPolicy: Always, resources: {limits: {cpu: 100m}}}, {name: migrate, resources: {requests: {memory: 5k}}}]
                containers: [{name: app, resources: {requests: {cpu: 400m, memory: 1k}}}]
        warned: *no_pod
        gives: *asleep
      - &probe
        patch: {metadata: {annotations: {"@/probe": ""}}}
        request: {dryRun: true}
        gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:-1500:-15000:Deployment/web"}}}
      - <<: *probe
        unseen: {spec: {replicas: 1}}
        gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=changes,requests:-1000:-10000:Deployment/web"}}}
      - <<: *probe
        unseen: {spec: {replicas: 7}}
        gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:0:0:Deployment/web"}}}
  - case: a probe says what floors add, and names the workload only if its replicas are held
    settings: {rules: [{<<: *one_cpu, targetRefs: {kind: Deployment}}]}
    steps:
      - {create: *sized, warned: [rolls, no limit], gives: {spec: {replicas: 3}}}
      - {<<: *probe, gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:1800:0"}}}}
      - settings: {rules: [{<<: *one_cpu, targetRefs: {kind: Deployment}}, {<<: *rule, name: ten, targetRefs: {kind: Deployment, name: web}, strategy: *ten}]}
        patch: {}
        gives: {spec: {replicas: 10}}
      - {<<: *probe, gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:9500:35000:Deployment/web"}}}}
  - case: a probe says what an autoscaler's floor adds, if the policy may read a workload that runs
    settings: &may_read {<<: *first, allowLowering: true}
    steps:
      - cluster: [*sized]
        create: {kind: HorizontalPodAutoscaler, spec: {minReplicas: 2, maxReplicas: 4, scaleTargetRef: {kind: Deployment, name: web}}}
        gives: {spec: {minReplicas: 10}}
      - {<<: *probe, gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:4000:40000:Deployment/web"}}}}
      - &uncounted {<<: *probe, settings: *first, gives: {metadata: {annotations: {"@/probe": scheduled-scaler=keeps}}}}
      - {<<: *uncounted, settings: *may_read, unreadable: Deployment}
      - {<<: *uncounted, settings: *may_read, cluster: [{kind: Deployment, spec: {replicas: 0}}]}
  - case: a probe says the least that a lowered autoscaler holds back
    settings: *sleep
    steps:
      - cluster: [*sized]
        create: {<<: *keda, spec: {minReplicaCount: 2, scaleTargetRef: {name: web}}}
        gives: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}
      - {<<: *probe, gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:-1000:-10000:Deployment/web"}}}}
      - create: {<<: *keda, metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "1"}}, spec: {minReplicaCount: 2, scaleTargetRef: {name: web}}}
        gives: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}
      - {<<: *probe, gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:-500:-5000:Deployment/web"}}}}
      - settings: {rules: [{<<: *on_hpa, strategy: {ceiling: {replicas: 3}}}]}
        create: {kind: HorizontalPodAutoscaler, spec: {minReplicas: 8, maxReplicas: 30, scaleTargetRef: {kind: Deployment, name: web}}}
        gives: {spec: {minReplicas: 3, maxReplicas: 3}}
      - {<<: *probe, gives: {metadata: {annotations: {"@/probe": "scheduled-scaler=keeps,requests:-2500:-25000:Deployment/web"}}}}
  - case: a rollback that brings another install's old record leaves the replicas with the one that holds them
    settings: [*deployments, {instance: second}]
    steps:
      - {create: {kind: Deployment, spec: {replicas: 2, template: {v: 2}}}, gives: *stale}
      - patch:
          metadata: {annotations: {"@/scaling-baseline": null, "@/scaling-baseline.second": '{"v":1,"fields":{"replicas":{"was":7,"wrote":10}}}'}}
          spec: {template: {v: 1}}
        gives: {metadata: {annotations: {"@/scaling-baseline": *record, "@/scaling-baseline.second": null}}}
  - case: the stored form of a workload that was woken by hand, and its way back to sleep
    settings: *sleep
    steps:
      - {create: *web, warned: *no_pod, because: ['asleep (rule "nights")'], gives: *asleep}
      - unseen: {spec: {replicas: 5}}
        patch: {}
        gives: {metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":3,"wrote":0}},"wokenAt":1799236800}'}}, spec: {replicas: 5}}
      - {unseen: {spec: {replicas: 2}}, patch: {}}
      - {unseen: {spec: {replicas: 0}}, patch: {}, gives: {<<: *asleep, metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":3,"wrote":0}}}'}}}}
      - {at: *after, patch: {}, gives: {spec: {replicas: 3}}}
  - case: a scaling that nobody saw before dawn still gives the larger value
    settings: *sleep
    steps:
      - {create: *web, warned: *no_pod, gives: *asleep}
      - {at: *after, unseen: {spec: {replicas: 1}}, patch: {}, gives: {spec: {replicas: 3}}}
  - case: a workload that its owner has at 0 can be scaled up too, and keeps that count
    settings: *sleep
    steps:
      - {create: {kind: Deployment, spec: {replicas: 0}}, gives: {metadata: {annotations: {"@/scaling-baseline": null}}}}
      - {unseen: {spec: {replicas: 2}}, patch: {}, because: [manually scaled], gives: {spec: {replicas: 2}}}
      - {at: *after, patch: {}, gives: {metadata: {annotations: null}, spec: {replicas: 2}}}
  - case: each kind sleeps by its own field, and gets back an absent one
    settings: {<<: *sleep, kinds: [*database, {apiVersion: example.com/v1, kind: Pipeline, suspend: spec.paused}]}
    steps:
      - {create: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {}}, warned: *no_pod, gives: *asleep}
      - {create: {apiVersion: example.com/v2, kind: Database, spec: {size: {pods: 2}}}, warned: *no_pod, gives: {spec: {size: {pods: 0}}}}
      - {create: {apiVersion: other.com/v1, kind: Database, spec: {size: {pods: 2}}}}
      - {create: {kind: Job, spec: {suspend: false}}}
      - {create: {kind: CronJob, spec: {suspend: false}}, gives: {metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"suspend":{"was":"false","wrote":"true"}}}'}}, spec: {suspend: true}}}
      - {create: {apiVersion: example.com/v1, kind: Pipeline, spec: {}}, warned: *no_pod, gives: {spec: {paused: true}}}
      - {at: *after, patch: {}, gives: {spec: {paused: null}}}
  - case: a floor unpauses a ScaledObject, and the owner's own pause comes back
    settings: *sleep
    steps:
      - {create: {<<: *keda, metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "3"}}, spec: {}}, gives: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}}
      - {settings: {}, patch: {}, gives: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "3"}}}}
      - {settings: *sleep, create: {<<: *keda, spec: {}}, gives: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}}
      - settings: {rules: [*nights, {<<: *rule, targetRefs: {kind: ScaledObject, name: web}, strategy: *ten}]}
        patch: {}
        gives: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: null}}, spec: {minReplicaCount: 10}}
  - case: a ceiling caps KEDA's default maximum, and takes an idle count out of the way
    settings: {rules: [{<<: *rule, targetRefs: {kind: ScaledObject, name: web}, strategy: {ceiling: {replicas: 4, minReplicas: 0}}}]}
    steps:
      - create: {<<: *keda, spec: {minReplicaCount: 2, idleReplicaCount: 0}}
        because: ['maxReplicaCount at most 4 (rule "sale")']
        gives: {spec: {minReplicaCount: 0, maxReplicaCount: 4, idleReplicaCount: null}}
      - {at: *after, patch: {}, gives: {spec: {minReplicaCount: 2, maxReplicaCount: null, idleReplicaCount: 0}}}
  - case: what comes to have a controller, or to lose its volumes, is woken
    settings: *sleep
    steps:
      - {create: *web, warned: *no_pod, gives: *asleep}
      - {patch: {metadata: {ownerReferences: [{kind: Shop, name: s, controller: true}]}}, gives: {metadata: {annotations: null}, spec: {replicas: 3}}}
      - {create: {kind: StatefulSet, spec: {replicas: 3}}, warned: *no_pod, gives: *asleep}
      - {patch: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}, warned: [whenScaled], gives: {spec: {replicas: 3}}}
  - case: a failed read puts nothing to sleep, loses no record, and does not keep an object from waking
    settings: {<<: *sleep, namespaceOverrides: true}
    steps:
      - {cluster: down, create: *web, warned: [cannot read Namespace]}
      - {cluster: [*home], patch: {}, gives: *asleep}
      - {cluster: down, put: {kind: Deployment, spec: {replicas: 0}}, warned: [neither start nor end], gives: {metadata: {annotations: {"@/scaling-due": *after}}}}
      - {at: *after, patch: {}, gives: {spec: {replicas: 3}}}
  - case: of a Namespace's suspension and an object's, the later counts
    settings: {<<: *sleep, namespaceOverrides: true}
    steps:
      - cluster: [{<<: *home, metadata: {name: shop, annotations: {"@/suspend-until": "2027-01-06T14:00:00Z"}}}]
        create: {<<: *web, metadata: {annotations: {"@/suspend-until": "2027-01-06T13:00:00Z"}}}
        gives: {metadata: {annotations: {"@/scaling-due": "2027-01-06T14:00:00Z"}}, spec: {replicas: 3}}
      - {patch: {metadata: {annotations: {"@/suspend-until": "2027-01-06T15:00:00Z"}}}, gives: {metadata: {annotations: {"@/scaling-due": "2027-01-06T15:00:00Z"}}}}
      - {at: "2027-01-05T00:00:00Z", create: *web, gives: {metadata: {annotations: {"@/scaling-due": "2027-01-06T14:00:00Z"}}}}
      - {at: "2027-01-06T12:00:00Z", settings: *sleep, create: *web, warned: *no_pod, gives: *asleep}
  - case: a stored rule object stops lowering when its calendar or its leave goes
    settings: &may_lower {<<: *objects, allowLowering: true, calendars: [*office]}
    steps:
      - cluster: [{apiVersion: "@/v1alpha1", kind: ScheduledScaling, metadata: {name: mine, namespace: shop}, spec: {schedule: {calendar: office, outside: true}, strategy: {sleep: {}}}}]
        create: *web
        warned: *no_pod
        gives: *asleep
      - {settings: {<<: *may_lower, calendars: []}, patch: {}, warned: [there is no calendar], gives: {spec: {replicas: 3}}}
      - {settings: {<<: *may_lower, allowLowering: false}, patch: {}, warned: [allowLowering]}
  - case: a deploy at night leaves the replicas with the install that put them to sleep
    settings: [{<<: *deployments, instance: second, rules: []}, *sleep]
    steps:
      - {create: *web, warned: *no_pod, gives: *asleep}
      - {settings: [{instance: second, rules: [{<<: *nights, name: also}]}, *sleep], put: {kind: Deployment, spec: {replicas: 5}}, warned: [holds it], gives: {<<: *asleep, metadata: {annotations: {"@/scaling-baseline.second": null}}}}
      - {at: *after, patch: {}, gives: {spec: {replicas: 5}}}
  - case: faults in what lowers
    settings:
      kinds: [*database, {<<: *database, replicas: "spec.pools[0].size"}, {apiVersion: apps/v1, kind: Deployment, suspend: spec.paused}, {apiVersion: a.io/v1, kind: B}]
      rules:
        - {<<: *nights, name: a, strategy: {sleep: {}, ceiling: {replicas: 1}}}
        - {<<: *nights, name: b, strategy: {sleep: null}}
        - {<<: *nights, name: c, strategy: {ceiling: {replicas: 1}}}
        - {<<: *nights, name: d, targetRefs: {kind: CronJob, name: web}, strategy: {ceiling: {replicas: 1}}}
        - {<<: *nights, name: e, targetRefs: {kind: Database, name: web}, strategy: {ceiling: {minReplicas: 1}}}
        - {<<: *nights, name: f, targetRefs: {kind: CronJob, name: web}, strategy: *ten}
        - {<<: *nights, name: g, targetRefs: {tortoiseName: web}}
        - {<<: *rule, name: h, namespaceSelector: {}, strategy: {sleep: {}}}
    faults:
      - kinds[1].replicas
      - "kinds[2].kind: is a kind that the policy knows"
      - "kinds[3]: needs exactly one"
      - "rules[0].strategy: needs exactly one"
      - "rules[1].strategy: needs exactly one"
      - "rules[2].targetRefs: is required"
      - "rules[3].strategy.ceiling.replicas: cannot apply"
      - "rules[4].strategy.ceiling.minReplicas: cannot apply"
      - "rules[5].strategy.static.minimumMinReplicas: cannot apply"
      - "rules[6].strategy.sleep: cannot apply"
      - "rules[7]: puts workloads to sleep"
  - case: faults in calendars
    settings:
      calendars: [*office, *office, {name: empty, timeZone: UTC, windows: []}, {name: nowhere, windows: [{type: time, startAt: *after, outside: true}]}]
      rules:
        - {<<: *nights, name: a, schedule: {calendar: empty, outside: true}}
        - {<<: *nights, name: b, schedule: {calendar: office, duration: 1h}}
    faults:
      - "calendars[1].name: is not unique"
      - "calendars[2].windows: must not be empty"
      - "calendars[3].timeZone: is required"
      - "calendars[3].windows[0].outside: unknown key"
      - 'rules[0].schedule.calendar: the calendar "empty" cannot be used'
      - "rules[1].schedule.duration: cannot be given with calendar"
  - case: a rule object's status speaks of its calendar
    settings: *may_lower
    steps:
      - create: {kind: ScheduledScaling, spec: {schedule: {calendar: office, outside: true, leadTime: 10m}, strategy: {sleep: {}}}}
        gives:
          status:
            phase: Active
            humanReadableSchedule: Outside the calendar office, opening 10 minutes early (UTC)
            formattedStartTime: Today at 11:00 AM
            formattedEndTime: Tomorrow at 6:50 AM
            formattedNextStartTime: Tomorrow at 11:00 AM
  - case: records of the second release are read, in mid-window and after a manual scale
    settings: *sleep
    steps:
      - create: &released
          kind: Deployment
          metadata: {generation: 7, annotations: &released_notes {"@/scaling-due": *after, "@/scaling-rules": nights, "@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":9,"wrote":0}}}'}}
          spec: {replicas: 0}
        warned: *no_pod
      - patch: {}
      - {at: *after, patch: {}, gives: {metadata: {annotations: null}, spec: {replicas: 9}}}
      - at: &noon "2027-01-06T12:00:00Z"
        unseen: &released_manual {metadata: {annotations: {<<: *released_notes, "@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":9,"wrote":0,"after":3}},"wokenAt":1799233200}'}}, spec: {replicas: 2}}
        patch: {}
      - {at: *after, patch: {}, gives: {metadata: {annotations: null}, spec: {replicas: 9}}}
      - {at: *noon, unseen: *released_manual, patch: {spec: {replicas: 0}}, gives: *asleep}
      - {at: *after, patch: {}, gives: {spec: {replicas: 9}}}
  - case: a manual scale gives way to a floor, and to nothing less
    settings: *sleep
    steps:
      - {create: {kind: Deployment, spec: {replicas: 9}}, warned: *no_pod, gives: *asleep}
      - {unseen: {spec: {replicas: 1}}, patch: {}, because: [manually scaled], gives: {spec: {replicas: 1}}}
      - settings: {rules: [*nights, {<<: *rule, targetRefs: {kind: Deployment, name: web}, strategy: {static: {minimumMinReplicas: 2}}}]}
        patch: {}
        gives: {spec: {replicas: 2}}
      - {at: *after, patch: {}, gives: {spec: {replicas: 9}}}
  - case: managedFields tells an edit in an outage from a scale
    settings: *sleep
    steps:
      - {create: *web, warned: *no_pod, gives: *asleep}
      - unseen: {metadata: {managedFields: [&manager {manager: helm, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}, spec: {replicas: 1}}
        patch: {}
        gives: {<<: *asleep, metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":1,"wrote":0}}}'}}}
      - unseen: {metadata: {managedFields: [{<<: *manager, manager: kubectl, subresource: scale}]}, spec: {replicas: 4}}
        patch: {}
        gives: {metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":1,"wrote":0}},"wokenAt":1799236800,"wokenBy":"kubectl"}'}}, spec: {replicas: 4}}
  - case: the guard puts a dropped record back, and applies no rule
    settings: *sleep
    steps:
      - {create: *web, warned: *no_pod, gives: *asleep}
      - {settings: {onlyKeepRecords: true}, put: {kind: Deployment, spec: {replicas: 0}}, gives: {metadata: {annotations: {"@/scaling-baseline": '{"v":1,"fields":{"replicas":{"was":3,"wrote":0}}}'}}}}
      - {at: *after, patch: {}}
  - case: an HPA is lowered only once its StatefulSet is known to keep its volumes
    settings: {rules: [{<<: *on_hpa, strategy: {ceiling: {replicas: 1}}}]}
    steps:
      - {create: &on_db {kind: HorizontalPodAutoscaler, spec: {maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}}}, warned: [does not exist], gives: &uncapped {spec: {maxReplicas: 4}}}
      - {cluster: [{kind: StatefulSet, spec: {}}], patch: {}, gives: {metadata: {annotations: {"@/scaling-target": StatefulSet/web}}, spec: {maxReplicas: 1}}}
      - {cluster: down, patch: {}, warned: [left as it is]}
      - {cluster: [{kind: StatefulSet, spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}], patch: {}, warned: [whenScaled], gives: *uncapped}
      - {at: *after, cluster: down, patch: {}, gives: {metadata: {annotations: null}}}
  - case: a ScaledObject stays unpaused for whatever keeps its workload up
    settings: *sleep
    steps:
      - {cluster: down, create: &worker {<<: *keda, spec: {scaleTargetRef: {name: web}}}, gives: &paused {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}}
      - {cluster: [{<<: *web, spec: {paused: true}}], patch: {}, warned: [is paused], gives: &unpaused {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: null}}}}
      - {cluster: [{<<: *web, metadata: {annotations: {"@/scaling-due": *noon}}}], patch: {}, warned: [goes to sleep first]}
      - {cluster: [{<<: *released_manual, kind: Deployment}], patch: {}, warned: [scaled manually]}
      - {cluster: [*released], patch: {}, gives: *paused}
      - {patch: {metadata: {annotations: {autoscaling.keda.sh/paused-scale-out: "true"}}}, warned: [paused-scale-out], gives: *unpaused}
      - {settings: {rules: [*nights, {<<: *rule, targetRefs: {kind: Deployment, name: web}, strategy: *ten}]}, create: *worker, warned: ['rule "sale" keeps'], gives: *unpaused}
  - case: a VirtualMachine sleeps by the switch that it has, and only if it would start again
    settings: {<<: *sleep, kinds: [{preset: kubevirt}]}
    steps:
      - {create: {<<: &vm {apiVersion: kubevirt.io/v1, kind: VirtualMachine}, spec: {runStrategy: Manual}}, warned: [would not go on], gives: {spec: {runStrategy: Manual}}}
      - {create: {<<: *vm, spec: {running: true}}, warned: [asleep], gives: {spec: {running: false, runStrategy: null}}}
      - {at: *after, patch: {}, gives: {spec: {running: true}}}
  - case: a Zalando cluster is not lowered if its operator would delete the volumes
    settings: {<<: *sleep, kinds: [{preset: zalando-postgres}]}
    steps:
      - {create: {apiVersion: acid.zalan.do/v1, kind: postgresql, spec: {numberOfInstances: 2}}, warned: [asleep], gives: {spec: {numberOfInstances: 0}}}
      - {cluster: [{kind: StatefulSet, spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}], patch: {}, warned: [whenScaled], gives: {spec: {numberOfInstances: 2}}}
  - case: a keyed path follows its item through a reordered list
    settings: {<<: *sleep, kinds: [{<<: *database, replicas: "spec.sets[name=b].count"}]}
    steps:
      - {create: {apiVersion: example.com/v1, kind: Database, spec: {sets: [&set_a {name: a, count: 1}, {name: b, count: 2}]}}, warned: [asleep], gives: {spec: {sets: [*set_a, &set_b {name: b, count: 0}]}}}
      - {at: *after, patch: {spec: {sets: [*set_b, *set_a]}}, gives: {spec: {sets: [{name: b, count: 2}, *set_a]}}}
      - {at: *noon, patch: {spec: {sets: [{name: b, count: "1000"}]}}, warned: [is not a whole number], gives: {metadata: {annotations: {"@/scaling-baseline": null}}}}
  - case: hours take no zone that nobody has chosen
    settings: {rules: [{<<: *nights, schedule: {hours: Mon-Fri}}]}
    faults: ["rules[0].schedule.hours: has no time zone"]
  - case: a pattern names namespaces, and a bare star puts nothing to sleep
    settings: {rules: [{<<: *nights, namespaces: [shop, "*"]}, {<<: *nights, name: b, namespaces: ["Shop-*"], exclude: [{}, {kind: Deploy}]}]}
    faults: ["rules[0].namespaces[1]: would put every namespace", "rules[1].namespaces[0]", "rules[1].exclude[0]: needs kind", "rules[1].exclude[1].kind"]
  - case: a pattern matches the whole name
    steps:
      - {settings: {rules: [{<<: *nights, namespaces: ["s*o*p"]}]}, create: *web, gives: *asleep, warned: *no_pod}
      - {settings: {rules: [{<<: *nights, namespaces: ["h*", "*o", "sho*op", "s*x*p"]}]}, create: *web}
  - case: what a rule excludes is left out, with its autoscaler
    settings: {rules: [{<<: *nights, exclude: [{kind: Deployment, name: web}, {kind: CronJob}]}]}
    steps:
      - {create: *web}
      - {create: {kind: CronJob, spec: {schedule: "@hourly"}}}
      - {create: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: scaler}, spec: {scaleTargetRef: {name: web}}}}
      - {create: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: scaler}, spec: {scaleTargetRef: {kind: "", name: web}}}}
      - {create: {<<: *web, kind: StatefulSet}, gives: *asleep, warned: *no_pod}
  - case: an object's hours win over its Namespace's, and those over the rules
    settings: &team_hours {ownerHours: true, rules: [*nights], calendars: [{name: mornings, hours: 06:00-11:00 UTC}]}
    steps:
      - cluster: &until_one [{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {"@/awake": 9:00-13:00 utc}}}]
        create: *web
        gives: {spec: {replicas: 3}, metadata: {annotations: {"@/scaling-due": "2027-01-06T13:00:00Z"}}}
      - patch: {metadata: {annotations: {"@/awake": mornings}}}
        gives: {spec: {replicas: 0}, metadata: {annotations: {"@/scaling-rules": "@/awake", "@/scaling-due": "2027-01-07T06:00:00Z"}}}
      - {patch: {metadata: {annotations: {"@/awake": Always}}}, gives: {spec: {replicas: 3}, metadata: {annotations: {"@/scaling-due": null}}}}
      - {patch: {metadata: {annotations: {"@/awake": never}}}, gives: *asleep}
      - {patch: {metadata: {annotations: {"@/awake": morning}}}, refused: [policy/awake, "Mon-Fri 07:00-19:00", mornings, always]}
      - {unseen: {metadata: {annotations: {"@/awake": soon}}}, patch: {}, gives: {spec: {replicas: 3}}, warned: [is left awake]}
  - case: while the Namespace cannot be read nothing falls asleep, and what is due wakes
    settings: *team_hours
    steps:
      - {cluster: down, create: *web, warned: [cannot read Namespace]}
      - {cluster: *until_one, at: "2027-01-06T14:00:00Z", patch: {}, gives: *asleep}
      - {cluster: down, at: "2027-01-06T15:00:00Z", patch: {}, gives: *asleep, warned: [cannot read Namespace]}
      - {at: "2027-01-07T09:00:00Z", patch: {}, gives: {spec: {replicas: 3}}, warned: [cannot read Namespace]}
  - case: the annotation is checked where it counts, and gets a warning where it does not
    settings: *team_hours
    steps:
      - {create: {apiVersion: v1, kind: Namespace, metadata: {annotations: {"@/awake": Mon-Fri}}}, refused: [has no time zone]}
      - {create: {<<: *hpa, metadata: {annotations: {"@/awake": nonsense}}}, warned: [does nothing on a HorizontalPodAutoscaler]}
      - {settings: {}, create: {<<: *web, metadata: {annotations: {"@/awake": never}}}, warned: [ownerHours]}
  - case: a ScaledObject is not paused over a workload that keeps its own hours
    settings: *team_hours
    steps:
      - cluster:
          - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
          - {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web, annotations: {"@/awake": always}}, spec: {replicas: 3}}
        create: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {scaleTargetRef: {name: web}}}
        gives: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: null}}}
        warned: [is awake by its own]
  - case: a team's awake rule needs ownerHours, and holds while it cannot be read
    settings: {<<: [*objects, *team_hours]}
    steps:
      - cluster:
          - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
          - &late {apiVersion: "@/v1alpha1", kind: ScheduledScaling, metadata: {namespace: shop, name: late}, spec: {schedule: {hours: 9:00-13:00 UTC}, strategy: {awake: {}}}}
        create: *web
        gives: {spec: {replicas: 3}, metadata: {annotations: {"@/scaling-due": "2027-01-06T13:00:00Z"}}}
      - {unreadable: ScheduledScaling, patch: {}, warned: [cannot read]}
      - {at: "2027-01-06T13:00:00Z", patch: {}, gives: *asleep}
      - {settings: *objects, create: *late, refused: [ownerHours]}
  - case: a suspension counts only once it is within the maximum
    settings: {<<: *sleep, maximumSuspension: 2h}
    steps:
      - create: {<<: *web, metadata: {annotations: {"@/suspend-until": "2027-01-06T15:00:00Z"}}}
        gives: {spec: {replicas: 0}, metadata: {annotations: {"@/scaling-due": "2027-01-06T13:00:00Z"}}}
        warned: [maximumSuspension, no pod starts]
      - {at: "2027-01-06T13:00:00Z", patch: {}, gives: {spec: {replicas: 3}}}
  - case: while a floor cannot be evaluated, nothing goes lower than it is
    settings:
      rules: [*nights, {<<: *rule, namespaceSelector: &by_label {matchLabels: {a: b}}, targetRefs: {kind: Deployment, name: web}, strategy: {static: {minimumMinReplicas: 2}}}]
    steps:
      - {cluster: down, create: *web, warned: [neither start nor end], gives: {spec: {replicas: 3}}}
      - {cluster: &labelled [{<<: *home, metadata: {name: shop, labels: {a: b}}}], patch: {}, gives: {spec: {replicas: 2}}}
      - {cluster: down, patch: {}, warned: [neither start nor end]}
  - case: an awake rule needs no read to wake what a rule that cannot be evaluated has put to sleep
    settings: {rules: [&by_label_nights {<<: *rule, namespaceSelector: *by_label, strategy: {sleep: {}}}, {name: demo, schedule: {hours: 13:00-14:00 UTC}, strategy: {awake: {}}}]}
    steps:
      - {cluster: *labelled, create: *web, warned: *no_pod, gives: *asleep}
      - {cluster: down, at: "2027-01-06T13:00:00Z", patch: {}, warned: [neither start nor end], gives: {spec: {replicas: 3}}}
  - case: nor does an object's own annotation
    settings: {<<: *objects, ownerHours: true}
    steps:
      - {create: {<<: *web, metadata: {annotations: {"@/awake": never}}}, warned: *no_pod, gives: *asleep}
      - {cluster: down, patch: {metadata: {annotations: {"@/awake": always}}}, warned: [neither start nor end], gives: {spec: {replicas: 3}}}
  - case: a manual scale under a ceiling outlasts a failed read
    settings: {rules: [{<<: *by_label_nights, targetRefs: {kind: Deployment, name: web}, strategy: {ceiling: {replicas: 4}}}]}
    steps:
      - {cluster: *labelled, create: *web, gives: {spec: {replicas: 3}}}
      - {cluster: down, unseen: {spec: {replicas: 50}}, patch: {}, warned: [neither start nor end]}
      - {cluster: *labelled, patch: {}, gives: {spec: {replicas: 50}}}
  - case: an autoscaler does not take an operator's kind to 0 if that would lose its volumes
    settings: {<<: *sleep, kinds: [{preset: prometheus}]}
    steps:
      - cluster: [{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}]
        create: {<<: *keda, spec: {scaleTargetRef: {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, name: web}}}
        warned: [whenScaled]
        gives: *unpaused
  - case: a maximum may bind only rule objects
    settings: {<<: [*objects, *deployments], maximum: {replicas: 1, onlyForRuleObjects: true}}
    steps:
      - {create: *web, gives: {spec: {replicas: 10}}}
      - {create: {kind: ScheduledScaling, spec: *spec}, refused: [maximum.replicas]}
  - case: a calendar whose windows have hours with their own zone needs none, and spaces around its name do no harm
    settings: {ownerHours: true, calendars: [{name: early, windows: [{hours: 7:00-9:00 UTC}]}]}
    steps: [{create: {<<: *web, metadata: {annotations: {"@/awake": "early "}}}, warned: *no_pod, gives: *asleep}]
  - case: a bad zone hides no fault in the hours
    settings: {rules: [{<<: *nights, schedule: {hours: [x], timeZone: Foo/Bar}}]}
    faults: [timeZone, "hours[0]"]
