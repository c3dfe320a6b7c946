# The format is described in tests/tables/case.rs. `@/` is short for `wherewhen.policy/`.
# Until a step says otherwise, it is Wednesday 2027-01-06, 12:00 UTC.
anchors:
  - &sale {name: sale, schedule: {type: time, startAt: "2027-01-06 00:00", finishAt: "2027-01-08 06:00", timeZone: Europe/Berlin}}
  - &frozen {rules: [*sale]}
  - &liftable {rules: [*sale], unfreeze: {groups: [on-call], maximum: 2h}}
  - &before "2027-01-05T22:00:00Z"
  - &web {kind: Deployment, metadata: {labels: {tier: shop}}, spec: {replicas: 3, template: {image: "shop:1"}}}
  - &deploy {spec: {template: {image: "shop:2"}}}
  - &again {spec: {template: {image: "shop:3"}}}
  - &shop {kind: Namespace, metadata: {name: shop, labels: {env: prod}}}
  - &prod {namespaceSelector: {matchLabels: {env: prod}}}
  - &on_call {userInfo: {username: kim, groups: [on-call]}}
  - &lift {"@/unfreeze-until": "2027-01-06T13:00:00Z", "@/unfreeze-reason": checkout is down}
  - &lifted {metadata: {annotations: *lift}}
  - &passes {warned: [checkout is down], because: ['the freeze "sale" is lifted here until 2027-01-06T13:00:00Z', checkout is down]}
cases:
  - case: a refusal has the rule, its end in its zone, its message and the way through
    settings: {rules: [{<<: *sale, message: Ask in the release channel.}], unfreeze: {groups: [on-call, sre], maximum: 30m}}
    steps:
      - cluster: [*shop]
        stored: *web
        patch: *deploy
        refused: ['the freeze "sale" forbids changing this Deployment until 2027-01-08 06:00 Europe/Berlin. Its message is: "Ask in the release channel." In an incident, a member of on-call, sre can run: wherewhen unfreeze -n shop --for 30m --reason TEXT']
      - {create: *web, refused: [forbids creating]}
      - {delete: true, refused: [forbids deleting]}
      - {settings: *frozen, patch: *deploy, refused: [Nobody can unfreeze]}
      - {at: "2027-01-08T05:00:00Z", patch: *deploy}
  - case: what is no change
    settings: *frozen
    steps:
      - {stored: *web, put: *web}
      - {patch: {spec: {replicas: 0, paused: true, suspend: true}, status: {ready: 1}}}
      - {patch: {metadata: {labels: {tier: null}, finalizers: [a/b], annotations: {a: b}}}}
      - {patch: {spec: {template: {replicas: 1}}}, refused: [sale]}
      - {patch: {spec: null}, refused: [sale]}
      - {patch: {more: 1}, refused: [sale]}
      - {patch: *deploy, request: {subResource: scale}}
      - {unseen: {metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}, patch: *deploy}
      - {stored: *web, patch: {<<: *deploy, metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}, refused: [sale]}
  - case: a rule refuses only the writes and resources that it names
    settings: {rules: [{<<: *sale, deny: [change], targetResources: [configmaps, widgets.example.com]}]}
    steps:
      - {create: {kind: ConfigMap, data: {a: b}}}
      - {patch: {data: {a: c}}, refused: [changing this ConfigMap]}
      - {delete: true}
      - {stored: *web, patch: *deploy}
      - {stored: {apiVersion: example.com/v1, kind: Widget}, patch: *deploy, refused: [sale]}
      - {stored: {apiVersion: other.example/v1, kind: Widget}, patch: *deploy}
      - {settings: {rules: [{<<: *sale, suspend: true}]}, create: *web}
      - {settings: *frozen, create: {apiVersion: other.example/v1, kind: Deployment}}
  - case: the end counts the rules that follow on, and only those that would refuse this write
    settings:
      rules:
        - *sale
        - {name: weekend, schedule: {hours: Mon-Thu 09:00-16:00 America/New_York, outside: true}}
        - {name: no-deletes, deny: [delete], schedule: {type: time, startAt: "2027-01-11"}}
        - {name: elsewhere, namespaces: [other-*], schedule: {type: time, startAt: "2027-01-01"}}
    steps:
      - {stored: *web, patch: *deploy, refused: ['"sale"', until 2027-01-11 15:00 Europe/Berlin]}
      - {delete: true, refused: [with no end]}
      - settings: {rules: [{name: day, schedule: {hours: 06:00-18:00 UTC}}, {name: night, schedule: {hours: 18:00-06:00 UTC}}]}
        patch: *deploy
        refused: [at least]
  - case: an object cannot leave a rule, or enter one with a change
    settings: {rules: [{<<: *sale, selector: {matchLabels: {tier: shop}}}]}
    steps:
      - {stored: *web, patch: {metadata: {labels: {tier: other}}}, refused: [changing the labels by which it selects this Deployment]}
      - {patch: {<<: *deploy, metadata: {labels: {tier: null}}}, refused: [sale]}
      - {patch: {metadata: {annotations: {"@/suspend-until": "2030-01-01T00:00:00Z"}}}}
      - {patch: *deploy, refused: [sale]}
      - {settings: {rules: [{<<: *sale, deny: [delete], selector: {matchLabels: {tier: shop}}}]}, patch: {metadata: {labels: null}}, refused: [sale]}
      - {settings: {rules: [{<<: *sale, selector: {matchLabels: {tier: bank}}}]}, patch: *deploy}
      - {patch: {<<: *again, metadata: {labels: {tier: bank}}}, refused: [sale]}
      - {patch: {metadata: {labels: {tier: bank}}}}
  - case: a Namespace cannot leave a rule, and can be deleted
    settings: {rules: [{<<: [*sale, *prod]}]}
    steps:
      - {create: *shop}
      - {patch: {metadata: {labels: {team: a}}}}
      - {patch: {metadata: {labels: {env: dev}}}, refused: [selects this Namespace]}
      - {delete: true}
      - {at: *before, patch: {metadata: {labels: {env: dev}}}}
  - case: only the user who is authenticated is exempt
    settings: {rules: [*sale], exempt: {users: [robot], groups: [platform], serviceAccounts: [ops/operator]}}
    steps:
      - {create: *web, request: {userInfo: {username: robot}}}
      - {create: *web, request: {userInfo: {groups: [a, platform]}}}
      - {create: *web, request: {userInfo: {username: "system:serviceaccount:ops:operator"}}}
      - {create: *web, request: {userInfo: {username: "system:kube-controller-manager"}}}
      - {delete: true, request: {userInfo: {username: "system:serviceaccount:kube-system:generic-garbage-collector"}}}
      - {create: *web, request: {userInfo: {username: "system:serviceaccount:kube-system-2:operator"}}, refused: [sale]}
      - {create: *web, request: {userInfo: {username: ops/operator, groups: ["system:masters"]}}, refused: [sale]}
      - {create: {<<: *web, metadata: {ownerReferences: [{kind: X, name: x, controller: true}]}}, refused: [sale]}
      - {create: {<<: [*lifted, *web]}, request: {userInfo: {username: robot}}, refused: [nobody may set]}
  - case: a member unfreezes, and anyone deploys until that runs out
    settings: *liftable
    steps:
      - {cluster: [*shop], stored: *web, patch: *deploy, request: *on_call, refused: [sale]}
      - {patch: *lifted, request: *on_call}
      - {<<: *passes, patch: *deploy}
      - {at: "2027-01-06T13:00:00Z", patch: *again, refused: [sale]}
      - {patch: {metadata: {annotations: {"@/unfreeze-reason": over}}}}
      - {at: "2027-01-06T12:00:00Z", <<: *passes, patch: {<<: [*lifted, *again]}, request: *on_call}
      - {<<: *passes, delete: true}
      - {<<: *passes, put: *web}
      - {patch: *deploy, refused: [sale]}
  - case: nobody else sets, changes or completes the annotations, at any time
    settings: *liftable
    steps:
      - {at: *before, stored: *web, patch: {metadata: {annotations: {<<: *lift, "@/unfreeze-until": "2027-01-05T23:30:00Z"}}}, refused: [only a member of on-call]}
      - {create: {<<: [*lifted, *web]}, refused: [only a member]}
      - {stored: *shop, patch: *lifted, refused: [only a member]}
      - {at: "2027-01-06T12:00:00Z", stored: {<<: [*lifted, *web]}, patch: {metadata: {annotations: {"@/unfreeze-until": "2027-01-06T13:30:00Z"}}}, refused: [only a member]}
      - {patch: {metadata: {annotations: {"@/unfreeze-reason": mine}}}, refused: [only a member]}
      - {patch: {metadata: {annotations: {"@/unfreeze-reason": null}}}}
      - {patch: *lifted, refused: [only a member]}
      - {cluster: [*shop], patch: *deploy, refused: [sale]}
  - case: a member needs a time, an early one, and a reason
    settings: *liftable
    steps:
      - {stored: *web, patch: {metadata: {annotations: {<<: *lift, "@/unfreeze-until": soon}}}, request: *on_call, refused: [is not an RFC 3339 time]}
      - {patch: {metadata: {annotations: {<<: *lift, "@/unfreeze-until": "2027-01-06T14:00:01Z"}}}, request: *on_call, refused: ["give 2027-01-06T14:00:00Z at the latest"]}
      - {patch: {metadata: {annotations: {<<: *lift, "@/unfreeze-reason": " "}}}, request: *on_call, refused: [needs wherewhen.policy/unfreeze-reason]}
      - {patch: {metadata: {annotations: {<<: *lift, "@/unfreeze-until": "2027-01-06T15:00:00+01:00"}}}, request: *on_call}
  - case: a stored unfreeze counts only within the maximum, with the setting, and on a Namespace that stays
    settings: *liftable
    steps:
      - {cluster: [*shop], stored: {<<: *web, metadata: {annotations: {<<: *lift, "@/unfreeze-until": "2027-01-07T00:00:00Z"}}}, patch: *deploy, refused: [sale]}
      - {patch: {spec: {replicas: 9}}}
      - {cluster: [{kind: Namespace, metadata: {name: shop, annotations: *lift}}], <<: *passes, create: *web}
      - {settings: *frozen, create: *web, refused: [sale]}
      - {settings: *liftable, cluster: [{kind: Namespace, metadata: {name: shop, annotations: *lift, deletionTimestamp: "2027-01-01T00:00:00Z"}}], create: *web, refused: [sale]}
  - case: a failed read stops only a write that an open rule may refuse
    settings: {<<: *liftable, rules: [{<<: [*sale, *prod]}]}
    steps:
      - {cluster: down, at: *before, create: *web}
      - {at: "2027-01-06T12:00:00Z", patch: {spec: {replicas: 9}}}
      - {patch: *deploy, refused: [cannot read Namespace]}
      - {patch: *lifted, request: *on_call}
      - {<<: *passes, patch: *deploy}
      - {settings: {<<: *liftable, onError: admit}, create: *web, refused: ['the freeze "sale"', cannot read Namespace]}
  - case: every fault at once
    settings:
      rules:
        - {<<: *sale, targetResources: [pods, replicasets.apps, Deployment], deny: [update]}
        - {name: sale, deny: []}
        - {name: b, schedule: {type: cron, cronExpression: "@daily", action: apply}}
      exempt: {serviceAccounts: ["system:serviceaccount:ops:operator"], users: [""]}
      unfreeze: {groups: [], maximum: forever}
      maximumSuspension: 1h
    faults:
      - 'rules[0].targetResources[0]: "pods" cannot be frozen'
      - rules[0].targetResources[1]
      - in lower case and in the plural
      - rules[0].deny[0]
      - "rules[1].schedule: is required"
      - "rules[1].deny: must not be empty"
      - "rules[1].name: is not unique"
      - rules[2].schedule.action
      - write NAMESPACE/NAME
      - exempt.users[0]
      - "unfreeze.groups: must not be empty"
      - unfreeze.maximum
      - "maximumSuspension: unknown key"
  - case: a resource that would match nothing is a fault
    settings: {rules: [{name: a, schedule: {hours: 12:00-13:00 UTC}, targetResources: [deployment, deployments.v1.apps, backups.velero.io]}]}
    faults: [is in the singular, has a version]
  - case: Argo CD may compare by a dry run, and may not sync
    settings: *frozen
    steps:
      - {stored: *web, patch: *deploy, request: {options: &argo {fieldManager: argocd-controller}}, refused: [sale]}
      - {patch: *deploy, request: {dryRun: true, options: {fieldManager: kubectl}}, refused: [sale]}
      - {patch: *deploy, request: {dryRun: true, options: *argo}}
