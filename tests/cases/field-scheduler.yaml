# The format is described in tests/tables/case.rs. `@/` is short for `wherewhen.policy/`.
# Until a step says otherwise, it is Wednesday 2027-01-06, 12:00 UTC.
anchors:
  - &lunch {hours: 12:00-13:00 UTC}
  - &later "2027-01-06T13:00:00Z"
  - &tomorrow "2027-01-07T12:00:00Z"
  - &widget {apiVersion: example.com/v1, kind: Widget}
  - &pool {apiVersion: karpenter.sh/v1, kind: NodePool}
  - &size {<<: *widget, name: size, path: spec.size, type: integer}
  - &sized {fields: [*size], rules: [{name: lunch, schedule: *lunch, set: {size: 9}}]}
  - &limits
    fields: [{preset: karpenter-cpu-limit, name: cpu}, {preset: karpenter-memory-limit, name: memory}]
    rules: [{name: cpu, schedule: *lunch, set: {cpu: 8}}, {name: memory, schedule: {hours: 12:00-14:00 UTC}, set: {memory: 1.5Gi}}]
  - &batch {fields: [{preset: job-suspend}], rules: [{name: lunch, schedule: *lunch, set: {job-suspend: true}}]}
  - &job {kind: Job, spec: {suspend: false}}
  - &no_trace {metadata: {annotations: null}}
cases:
  - case: the stored form of a baseline, version 1
    settings: *limits
    steps:
      - create: {<<: *pool, spec: {}}
        because: ['set cpu to "8" (rule "cpu")']
        gives:
          spec: {limits: {cpu: "8", memory: 1.5Gi}}
          metadata:
            annotations:
              "@/fields-baseline": '{"v":1,"fields":{"cpu":{"wrote":"8"},"memory":{"wrote":"1.5Gi"}},"created":["spec.limits"]}'
              "@/fields-rules": cpu,memory
              "@/fields-due": *later
  - case: a map that it made stays for as long as anything is in it
    settings: *limits
    steps:
      - {create: *pool, gives: {spec: {limits: {cpu: "8"}}}}
      - {at: *later, unseen: {spec: {limits: {memory: 1536Mi}}}, patch: {}, gives: {spec: {limits: {cpu: null, memory: 1536Mi}}}, because: [restored cpu]}
      - {at: "2027-01-06T14:00:00Z", patch: {}, gives: {spec: null, metadata: {annotations: {"@/fields-baseline": null}}}}
      - {at: *tomorrow, patch: {}, gives: {spec: {limits: {cpu: "8"}}}}
      - {patch: {spec: {limits: {nodes: 3}}}}
      - {settings: {fields: [{preset: karpenter-cpu-limit, name: cpu}, {preset: karpenter-memory-limit, name: memory}]}, patch: {}, gives: {<<: *no_trace, spec: {limits: {cpu: null, memory: null, nodes: 3}}}}
  - case: the owner's own empty map stays
    settings: *limits
    steps:
      - {create: {<<: *pool, spec: {limits: {}}}, gives: {spec: {limits: {cpu: "8"}}}}
      - {at: "2027-01-06T14:00:00Z", patch: {}, gives: {spec: {limits: {}}}}
  - case: an edit, a replace and a removal in the window all survive it
    settings: *sized
    steps:
      - {create: {<<: *widget, spec: {size: 2}}, gives: {spec: {size: 9}}}
      - {patch: {spec: {size: -4}}, gives: {spec: {size: 9}}}
      - {put: {<<: *widget, spec: {size: 9}}, gives: {metadata: {annotations: {"@/fields-baseline": '{"v":1,"fields":{"size":{"was":-4,"wrote":9}}}'}}}}
      - {at: *later, patch: {}, gives: {spec: {size: -4}}}
      - {at: *tomorrow, patch: {}, gives: {spec: {size: 9}}}
      - {patch: {spec: {size: null}}, gives: {spec: {size: 9}}}
      - {patch: {metadata: {annotations: {"@/suspend-until": "2027-01-07T12:30:00Z"}}}, gives: {spec: {size: null}, metadata: {annotations: {"@/fields-due": "2027-01-07T12:30:00Z"}}}}
  - case: each type is given back as its owner wrote it
    settings:
      fields:
        - {<<: *widget, name: a, path: spec.a, type: text}
        - {<<: *widget, name: b, path: spec.b, type: boolean}
        - {<<: *widget, name: c, path: spec.c, type: quantity}
        - {<<: *widget, name: d, path: spec.d, type: json}
        - {<<: *widget, name: e, path: 'metadata.labels["example.com/tier"]', type: text}
        - {<<: *widget, name: f, path: 'metadata.annotations["example.com/note"]', type: text}
      rules: [{name: lunch, schedule: *lunch, set: {a: 7, b: false, c: 500m, d: [1, {x: z}], e: low, f: "x: y"}}]
    steps:
      - create: {<<: *widget, spec: &owners {a: own, b: true, c: 2, d: {k: [v]}}}
        gives: {spec: {a: "7", b: false, c: 500m, d: [1, {x: z}]}, metadata: {labels: {example.com/tier: low}, annotations: {example.com/note: "x: y"}}}
      - {at: *later, patch: {}, gives: {spec: *owners, metadata: {labels: null, annotations: {example.com/note: null}}}}
  - case: defaults that the API server adds to a value are no edit
    settings: {fields: [{preset: karpenter-budgets}], rules: [{name: calm, schedule: *lunch, set: {karpenter-budgets: [{reasons: [Drifted]}]}}]}
    steps:
      - {create: {<<: *pool, spec: {disruption: {budgets: [{nodes: "5"}]}}}, gives: {spec: {disruption: {budgets: [{reasons: [Drifted]}]}}}}
      - {unseen: {spec: {disruption: {budgets: [{reasons: [Drifted], nodes: 10%}]}}}, patch: {}}
      - {at: *later, patch: {}, gives: {spec: {disruption: {budgets: [{nodes: "5"}]}}}}
      - {at: *tomorrow, patch: {}, gives: {spec: {disruption: {budgets: [{reasons: [Drifted]}]}}}}
      - {patch: {spec: {disruption: {budgets: &more [{reasons: [Drifted], nodes: "1"}]}}}, gives: {spec: {disruption: {budgets: [{reasons: [Drifted]}]}}}}
      - {at: "2027-01-07T13:00:00Z", patch: {}, gives: {spec: {disruption: {budgets: *more}}}}
  - case: an empty value that the API server drops is no edit
    settings:
      fields: [{name: ready, apiVersion: apps/v1, kind: Deployment, path: spec.minReadySeconds, type: integer}]
      rules: [{name: lunch, schedule: *lunch, set: {ready: 0}}]
    steps:
      - {create: {kind: Deployment, spec: {minReadySeconds: 30}}, gives: {spec: {minReadySeconds: 0}}}
      - {unseen: {spec: {minReadySeconds: null}}, patch: {}}
      - {at: *later, patch: {}, gives: {spec: {minReadySeconds: 30}}}
  - case: the default that takes a removed value's place is no edit, but a later write that was not seen is
    settings: {fields: [{<<: *size, type: text}], rules: [{name: lunch, schedule: *lunch, set: {size: null}}]}
    steps:
      - {stored: {<<: *widget, metadata: {generation: 7}, spec: {size: own}}, patch: {}, gives: {spec: {size: null}}, because: [removed size]}
      - unseen: {metadata: {generation: 8}, spec: {size: usual}}
        patch: {}
        gives: {spec: {size: usual}, metadata: {annotations: {"@/fields-baseline": '{"v":1,"fields":{"size":{"was":"own"}},"defaults":{"size":"usual"},"removedIn":8}'}}}
      - {unseen: {metadata: {generation: 20}}, patch: {}}
      - {at: *later, patch: {}, gives: {spec: {size: own}}}
      - {at: *tomorrow, patch: {}, gives: {spec: {size: null}}}
      - {at: "2027-01-07T13:00:00Z", unseen: {metadata: {generation: 22}, spec: {size: edited}}, patch: {}, gives: {spec: {size: edited}, metadata: {annotations: {"@/fields-baseline": null}}}}
  - case: a list item is found wherever it is, and is never made
    settings: {fields: [{<<: *size, path: "spec.sets[name=ml].limits.size"}], rules: [{name: lunch, schedule: *lunch, set: {size: 1}}]}
    steps:
      - {create: {<<: *widget, spec: {sets: [{name: ml}]}}, gives: {spec: {sets: [{name: ml, limits: {size: 1}}]}}}
      - {patch: {spec: {sets: [{name: web, limits: {size: 1}}, {name: ml, limits: {size: 1}}]}}}
      - {at: *later, patch: {}, gives: {spec: {sets: [{name: web, limits: {size: 1}}, {name: ml}]}}}
      - {at: *tomorrow, patch: {spec: {sets: []}}, warned: ["has no spec.sets[name=ml]"], gives: {spec: {sets: []}}}
  - case: a field that cannot be written holds up no other
    settings:
      fields: [*size, {<<: *size, name: deep, path: spec.mode.depth}, {<<: *size, name: odd, path: spec.odd}]
      rules: [{name: lunch, schedule: *lunch, set: {size: 9, deep: 1, odd: 1}}]
    steps:
      - {create: {<<: *widget, spec: {mode: plain, odd: many}}, warned: [spec.mode is not a map, not of the declared type], gives: {spec: {size: 9, mode: plain, odd: many}}}
  - case: an object that lacks a field which is to be skipped is not touched, but a removed one comes back
    settings: {fields: [{preset: pdb-min-available}], rules: [{name: lunch, schedule: *lunch, set: {pdb-min-available: null}}]}
    steps:
      - {create: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 1}}}
      - {create: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 50%}}, gives: {spec: {minAvailable: null}}}
      - {patch: {}}
      - {at: *later, patch: {}, gives: {spec: {minAvailable: 50%}}}
  - case: the highest priority wins, then the latest start, then the first name
    settings:
      fields: [*size]
      rules:
        - {name: all-day, schedule: {hours: 06:00-20:00 UTC}, set: {size: 1}}
        - {name: z-lunch, schedule: *lunch, set: {size: 2}}
        - {name: a-lunch, schedule: *lunch, set: {size: 3}}
        - {name: tea, priority: -1, schedule: {hours: 13:00-21:00 UTC}, set: {size: 4}}
        - {name: others, priority: 9, names: [api], schedule: *lunch, set: {size: 5}}
    steps:
      - {create: *widget, gives: {spec: {size: 3}}}
      - {at: *later, patch: {}, gives: {spec: {size: 1}}}
      - {at: "2027-01-06T20:00:00Z", patch: {}, gives: {spec: {size: 4}}}
  - case: a Job waits once, and is then never looked at again
    settings: *batch
    steps:
      - {create: {<<: *job, metadata: {ownerReferences: [{kind: CronJob, name: c, controller: true}]}}, gives: {spec: {suspend: true}}}
      - {patch: {metadata: {labels: {a: b}}}}
      - {at: *later, patch: {}, gives: {<<: *no_trace, spec: {suspend: false}}}
      - {at: *tomorrow, patch: {}}
      - {create: *job, gives: {spec: {suspend: true}}}
      - {patch: {spec: {suspend: false}}, gives: {<<: *no_trace, spec: {suspend: false}}}
      - {patch: {}}
  - case: a Job that is suspended already, is made outside the window or is another program's, is left alone
    settings: *batch
    steps:
      - {create: {kind: Job, spec: {suspend: true}}}
      - {create: {<<: *job, metadata: {labels: {kueue.x-k8s.io/queue-name: q}}}}
      - {create: {<<: *job, metadata: {annotations: {helm.sh/hook: pre-install}}}}
      - {create: {<<: *job, metadata: {annotations: {argocd.argoproj.io/hook: PreSync}}}}
      - {at: *later, create: *job}
  - case: a value that was set at creation is followed by no other, and its rule's other fields go on
    settings:
      fields: [{<<: *size, onlyAtCreation: true}, {<<: *size, name: other, path: spec.other}]
      rules: [{name: lunch, schedule: *lunch, set: {size: 9, other: 9}}, {name: tea, schedule: {hours: 13:00-14:00 UTC}, set: {size: 5}}]
    steps:
      - {create: {<<: *widget, spec: {size: 1}}, gives: {spec: {size: 9, other: 9}}}
      - {at: *later, patch: {}, gives: {spec: {size: 1, other: null}, metadata: {annotations: {"@/fields-rules": null, "@/fields-due": *tomorrow}}}}
      - {at: *tomorrow, patch: {}, gives: {spec: {size: 1, other: 9}}}
  - case: a rollback brings an earlier record, which says nothing of a field outside the template
    settings:
      fields: [{name: ready, apiVersion: apps/v1, kind: Deployment, path: spec.minReadySeconds, type: integer}]
      rules: [{name: lunch, schedule: *lunch, set: {ready: 9}}]
    steps:
      - {create: {kind: Deployment, spec: {minReadySeconds: 5, template: {spec: {image: new}}}}, gives: {spec: {minReadySeconds: 9}}}
      - patch:
          metadata: {managedFields: [{manager: kubectl, operation: Update}], annotations: {"@/fields-baseline": '{"v":1,"fields":{"ready":{"was":1,"wrote":9}}}'}}
          spec: {template: {spec: {image: old}}}
        gives: {metadata: {annotations: {"@/fields-baseline": '{"v":1,"fields":{"ready":{"was":5,"wrote":9}}}'}}}
  - case: a forged record reaches no other field, and gives a declared one no other type
    settings: {fields: [*size]}
    steps:
      - create:
          <<: *widget
          metadata: {annotations: {"@/fields-baseline": '{"v":1,"fields":{"size":{"was":{"a":1},"wrote":1},"spec.owner":{"was":"me","wrote":"you"}},"created":["spec","spec.rights"]}'}}
          spec: {size: 1, owner: you, rights: {}}
        gives: {<<: *no_trace, spec: {size: 1, owner: you, rights: {}}}
  - case: a field that is no longer declared keeps its value, and the warning has the owner's
    settings: *sized
    steps:
      - {create: {<<: *widget, spec: {size: 2}}, gives: {spec: {size: 9}}}
      - {settings: {fields: []}, patch: {}, warned: ["its owner's was 2"], gives: {<<: *no_trace, spec: {size: 9}}}
  - case: instances keep apart
    settings: [*sized, {instance: second, fields: [*size], rules: [{name: day, schedule: {hours: 06:00-20:00 UTC}, set: {size: 5}}]}]
    steps:
      - {create: {<<: *widget, spec: {size: 2}}, warned: [leaves size alone], gives: {spec: {size: 9}}}
      - {at: *later, patch: {}, gives: {spec: {size: 5}, metadata: {annotations: {"@/fields-baseline.second": '{"v":1,"fields":{"size":{"was":2,"wrote":5}}}'}}}}
      - {at: "2027-01-06T20:00:00Z", patch: {}, gives: {spec: {size: 2}}}
  - case: amounts that the API server respells inside a json value are no edit
    settings:
      fields: [{name: hard, apiVersion: v1, kind: ResourceQuota, path: spec.hard, type: json}]
      rules: [{name: lunch, schedule: *lunch, set: {hard: {cpu: 4, memory: 1.5Gi}}}]
    steps:
      - {create: {apiVersion: v1, kind: ResourceQuota, spec: &owners {hard: {cpu: "64", memory: 64Gi}}}, gives: {spec: {hard: {cpu: 4}}}}
      - {at: *later, unseen: {spec: {hard: {cpu: "4", memory: 1536Mi}}}, patch: {}, gives: {spec: *owners}}
  - case: the API server drops no 0 from a budget, so an unseen removal is the owner's
    settings: {fields: [{preset: pdb-min-available}], rules: [{name: lunch, schedule: *lunch, set: {pdb-min-available: 0}}]}
    steps:
      - {create: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 2}}, gives: {spec: {minAvailable: 0}}}
      - {at: *later, unseen: {spec: {minAvailable: null, maxUnavailable: 1}}, patch: {}, gives: {spec: {minAvailable: null, maxUnavailable: 1}}}
  - case: a map that the owner writes in the window is the owner's
    settings: {fields: [{preset: argocd-auto-sync}], rules: [{name: lunch, schedule: *lunch, set: {argocd-auto-sync: false}}]}
    steps:
      - {create: &application {apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {project: a}}, gives: &stopped {spec: {syncPolicy: {automated: {enabled: false}}}}}
      - {put: {<<: *application, spec: {syncPolicy: {automated: {}}}}, gives: *stopped}
      - {at: *later, patch: {}, gives: {spec: {syncPolicy: {automated: {}}}}}
  - case: the last instance to leave a map removes it
    settings:
      - {fields: [{preset: karpenter-cpu-limit}], rules: [{name: lunch, schedule: *lunch, set: {karpenter-cpu-limit: 8}}]}
      - {instance: second, fields: [{preset: karpenter-memory-limit}], rules: [{name: lunch, schedule: *lunch, set: {karpenter-memory-limit: 1Gi}}]}
    steps:
      - {create: {<<: *pool, spec: {weight: 1}}, gives: {spec: {limits: {cpu: "8", memory: 1Gi}}}}
      - {at: *later, patch: {}, gives: {spec: {limits: null}}}
  - case: applying a removed field again does not make the next unseen edit a default
    settings: {fields: [{<<: *size, type: text}], rules: [{name: lunch, schedule: *lunch, set: {size: null}}]}
    steps:
      - {stored: {<<: *widget, metadata: {generation: 3}, spec: {size: own}}, patch: {}, gives: {spec: {size: null}}}
      - {unseen: {metadata: {generation: 4}}, patch: {spec: {size: own}}, gives: {spec: {size: null}}}
      - {at: *later, unseen: {metadata: {generation: 5}, spec: {size: edited}}, patch: {}, gives: {spec: {size: edited}}}
  - case: a key may be a number, a name may have a space, and a path may reach into a CronJob's container
    settings:
      fields:
        - {<<: *widget, name: port, path: 'data["9000"]', type: text}
        - {<<: *widget, name: group, path: "spec.groups[name=night alerts].interval", type: text}
        - {<<: *widget, name: mode, path: "spec.jobTemplate.spec.template.spec.containers[name=app].env[name=MODE].value", type: text}
      rules: [{name: lunch, schedule: *lunch, set: {port: a, group: b, mode: c}}]
    steps:
      - create: {<<: *widget, spec: {groups: [{name: night alerts}], jobTemplate: {spec: {template: {spec: {containers: [{name: app, env: [{name: MODE}]}]}}}}}}
        gives: {data: {"9000": a}, spec: {groups: [{name: night alerts, interval: b}], jobTemplate: {spec: {template: {spec: {containers: [{name: app, env: [{name: MODE, value: c}]}]}}}}}}
      - {at: *later, patch: {}, gives: {data: null}}
  - case: a failed read loses no record, and does not keep a value past its window
    settings: {fields: [*size], rules: [{name: lunch, namespaceSelector: {matchLabels: {a: b}}, schedule: *lunch, set: {size: 9}}]}
    steps:
      - {cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: b}}}], create: {<<: *widget, spec: {size: 2}}, gives: {spec: {size: 9}}}
      - {cluster: down, put: {<<: *widget, spec: {size: 9}}, warned: [neither start nor end], gives: {metadata: {annotations: {"@/fields-due": *later}}}}
      - {at: *later, patch: {}, gives: {spec: {size: 2}}}
  - case: a field in the list remove is removed, and comes back
    settings: {fields: [*size], rules: [{name: lunch, schedule: *lunch, remove: [size]}]}
    steps:
      - {create: {<<: *widget, spec: {size: 2}}, gives: {spec: {size: null}}}
      - {at: *later, patch: {}, gives: {spec: {size: 2}}}
  - case: a removed field is declared, and is not set too
    settings: {fields: [*size], rules: [{name: lunch, schedule: *lunch, set: {size: 1}, remove: [size, sise]}]}
    faults: ["remove[0]: is in `set` too", "remove[1]: is not the name"]
  - case: it fails open, and changes nothing then
    settings: {fields: [*size], rules: [{name: lunch, namespaceSelector: {matchLabels: {a: b}}, schedule: *lunch, set: {size: 9}}]}
    steps: [{cluster: down, create: *widget, warned: [cannot read Namespace]}]
  - case: paths that may not be declared
    settings:
      fields:
        - {<<: *size, name: a, path: status.ready}
        - {<<: *size, name: b, path: kind}
        - {<<: *size, name: c, path: metadata.finalizers}
        - {<<: *size, name: d, path: metadata.labels}
        - {<<: *size, name: e, path: 'metadata.annotations["@/fields-due"]'}
        - {<<: *size, name: f, path: spec.sets.0.size}
        - {<<: *size, name: g, path: "spec.sets[name=a]"}
        - {<<: *size, name: h, path: "spec.sets[name=a].name"}
        - {<<: *size, name: i, path: spec..size}
        - {<<: *size, name: j, path: metadata.labels.tier}
        - {<<: *size, name: k, path: 'metadata.labels["a b"]', type: text}
    faults:
      - 'fields[0].path: "status.ready" is under status'
      - fields[1].path
      - fields[2].path
      - fields[3].path
      - keep for themselves
      - has a position in a list
      - ends at a list item
      - ends at the key that finds its item
      - 'fields[8].path: "spec..size" is not a path'
      - "fields[9].type: must be text"
      - fields[10].path
  - case: kinds that may not be declared
    settings:
      fields:
        - {<<: *size, name: a, apiVersion: v1, kind: Secret}
        - {<<: *size, name: b, apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}
        - {<<: *size, name: c, apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy}
        - {<<: *size, name: d, apiVersion: policies.kubewarden.io/v1, kind: PolicyServer}
    faults: ["fields[0].kind", "fields[1].kind", "fields[2].kind", "fields[3].kind"]
  - case: fields that get in each other's way
    settings:
      fields:
        - {preset: karpenter-cpu-limit}
        - {<<: *pool, apiVersion: karpenter.sh/v1beta1, name: all, path: spec.limits, type: json}
        - {<<: *size, name: a, path: "spec.sets[name=a].size"}
        - {<<: *size, name: b, path: "spec.sets[id=1].size"}
        - {preset: karpenter-cpu-limit}
        - {preset: quota-cpu, path: spec.x}
        - {preset: job-suspnd}
        - {path: spec.y}
    faults:
      - 'fields[1].path: overlaps the field "karpenter-cpu-limit"'
      - 'fields[3].path: overlaps the field "a"'
      - "fields[4].preset: is not unique"
      - "fields[5].path: cannot be given with preset"
      - did you mean "job-suspend"
      - "fields[7].name: is required"
      - "fields[7].type: is required"
  - case: values that the API server would refuse
    settings:
      fields: [*size, {preset: vpa-update-mode}, {preset: pdb-max-unavailable}, {preset: runner-minimum}, {preset: quota-cpu}, {preset: karpenter-budgets}, {preset: job-suspend}, {<<: *widget, name: tier, path: metadata.labels.tier, type: text}]
      rules:
        - {name: a, schedule: *lunch, set: {size: "4", vpa-update-mode: false, pdb-max-unavailable: "1", runner-minimum: -1, quota-cpu: lots, karpenter-budgets: {nodes: "1"}, job-suspend: "true", tier: a b, sise: 1}}
        - {name: b, schedule: {type: cron, cronExpression: "@daily", action: apply}, names: ["web-*"], set: {}}
    faults:
      - "rules[0].set.size: must be an unquoted whole number"
      - "is not one of Off, Initial"
      - rules[0].set.pdb-max-unavailable
      - rules[0].set.runner-minimum
      - is not a quantity
      - must be a list of maps
      - must be true or false
      - rules[0].set.tier
      - did you mean "size"
      - rules[1].schedule.action
      - takes no pattern
      - "rules[1].set: must not be empty"
