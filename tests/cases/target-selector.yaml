# The format is described in tests/tables/case.rs. `@/` is short for `wherewhen.policy/`.
anchors:
  - &app {apiVersion: argoproj.io/v1alpha1, kind: Application}
  - &twins [{name: edge, namespace: east}, {name: edge, namespace: west, priority: 2}, {name: vault, restricted: true}]
  - &writing {targets: *twins, strategy: hashed, writeTo: {name: spec.to.name, namespace: spec.to.namespace, placeholder: any}}
  - &on_east {metadata: {annotations: {"@/target": east/edge}, labels: {"@/target": edge}}, spec: {to: {name: edge, namespace: east}}}
  - &managed {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, status: {conditions: [{type: ManagedClusterConditionAvailable, status: "True"}]}}
  - &stored {apiVersion: "@/v1alpha1", kind: TargetScheduling, namespace: shop}
  - &weekend
    - {name: saturday, timeZone: UTC, windows: [{type: cron, cronExpression: "0 22 * * SAT", duration: 4h}]}
    - {name: sunday, timeZone: UTC, windows: [{type: cron, cronExpression: "0 22 * * SUN", duration: 4h}]}
  - &patched
    - {name: early, priority: 9, labels: {region: eu}, maintenance: {calendar: saturday, leadTime: 2h}}
    - {name: long, priority: 5, labels: {region: eu}, maintenance: {type: cron, cronExpression: "0 22 * * SAT", duration: 9h}}
    - {name: broken, ready: false, labels: {region: eu}, maintenance: {type: cron, cronExpression: "0 22 * * SAT", duration: 1h}}
    - {name: spare, labels: {region: us}}
  - &patching {calendars: *weekend, targets: *patched, loadFrom: [{apiVersion: v1, kind: Namespace}]}
  - &in_eu {name: eu, targetSelector: {matchLabels: {region: eu}}}
cases:
  - case: rank is exact where floats would tie
    settings: {targets: [{name: a, priority: 9007199254740993, load: 9007199254740992}, {name: b, priority: 9007199254740993, load: 9007199254740991}]}
    steps: [{create: *app, warned: [no live load], gives: {metadata: {labels: {"@/target": b}}}, because: [highest rank of 2]}]
  - case: any place may name the target, and they must agree
    settings: *writing
    steps:
      - {create: {<<: *app, metadata: {annotations: {"@/target": east/edge}}, spec: {to: {name: any}}}, gives: *on_east}
      - {create: {<<: *app, spec: {to: {name: edge, namespace: east}}}, gives: *on_east}
      - {create: {<<: *app, metadata: {annotations: {"@/target": west/edge}}, spec: {to: {name: edge, namespace: east}}}, refused: [disagree, west/edge, east/edge]}
      - {create: {<<: *app, spec: {to: {name: egde}}}, refused: [there is no target egde, did you mean]}
      - {create: {<<: *app, spec: {to: {name: vault}}}, refused: [vault is restricted]}
      - {create: {<<: *app, spec: text}, refused: ["`spec` is not a map"]}
  - case: a bare name leaves the choice among its namesakes
    settings: {targets: *twins}
    steps: [{create: {<<: *app, metadata: {annotations: {"@/target": edge}}}, gives: {metadata: {annotations: {"@/target": west/edge}}}}]
  - case: an update cannot move an object, also while it is being deleted
    settings: *writing
    steps:
      - create: {<<: [*app, *on_east]}
      - {put: *app, gives: *on_east, because: [kept]}
      - {patch: {spec: {to: {namespace: west}}}, refused: [east/edge, west/edge, allowReassignment]}
      - {unseen: {metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}, patch: {metadata: {labels: {"@/target": vault}}}, refused: [vault]}
      - patch: {metadata: {labels: null}}
      - {patch: {metadata: {annotations: null}}, gives: *on_east}
  - case: reassignment is checked like a new claim
    settings: {<<: *writing, allowReassignment: true}
    steps:
      - create: {<<: [*app, *on_east]}
      - {patch: {spec: {to: {name: vault, namespace: null}}}, refused: [restricted]}
      - {patch: {spec: {to: {namespace: west}}}, gives: {metadata: {annotations: {"@/target": west/edge}}}}
  - case: an object from before the policy stays without a target until it names one
    settings: *writing
    steps:
      - {create: {<<: *app, spec: {to: {name: legacy}}}, request: {subResource: status}}
      - patch: {spec: {replicas: 2}}
      - {patch: {spec: {to: {name: edge, namespace: east}}}, gives: *on_east}
  - case: the audit scanner is asked only whether the places agree
    settings: {targetsFrom: {preset: ocm}}
    steps:
      - {cluster: down, create: {<<: *app, metadata: {annotations: {"@/target": old}}}, request: &scanner {userInfo: {username: null}}}
      - {create: {<<: *app, metadata: {annotations: {"@/target": old}, labels: {"@/target": new}}}, request: *scanner, refused: [disagree]}
  - case: a name that no label can hold is shortened, and is still recognised
    settings: {targets: [{name: "arn:aws:eks:eu-west-1:123456789012:a-cluster-with-a-really-long-name"}]}
    steps:
      - {create: *app, gives: &short {metadata: {labels: {"@/target": arn-aws-eks-eu-west-1-123456789012-a-cluster-w-b0376d08788c42ee}}}}
      - {create: {<<: [*app, *short]}, gives: {metadata: {annotations: {"@/target": "arn:aws:eks:eu-west-1:123456789012:a-cluster-with-a-really-long-name"}}}}
  - case: listed targets, their labels, and what cannot be read
    settings: {targetsFrom: {preset: ocm, selector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}}}
    steps:
      - cluster:
          - {<<: *managed, metadata: {name: tainted, namespace: null}, spec: {taints: [{effect: NoSelectIfNew}]}}
          - {<<: *managed, metadata: {name: garbled, namespace: null, labels: {"@/priority": high}}}
          - {<<: *managed, metadata: {name: closed, namespace: null, labels: {"@/capacity": "0"}}}
          - {<<: *managed, metadata: {name: private, namespace: null, labels: {"@/restricted": "true"}}}
          - {<<: *managed, metadata: {name: dying, namespace: null, deletionTimestamp: "2027-01-01T00:00:00Z"}}
          - {<<: *managed, metadata: {name: skipped, namespace: null, labels: {skip: ""}}}
        create: *app
        warned: ['garbled counts as not ready: its @/priority is "high"']
        refused: ["closed is full (0 of 0), garbled is not ready, private is restricted, tainted is not ready;"]
  - case: the presets that need a namespace
    steps:
      - settings: {targetsFrom: {preset: cluster-api, namespace: "*"}}
        cluster: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, status: {conditions: [{type: Available, status: "True"}]}}]
        create: *app
        gives: &listed {metadata: {annotations: {"@/target": shop/web}}}
      - settings: {targetsFrom: {preset: cluster-profile, namespace: shop}}
        cluster: [{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile, status: {conditions: [{type: ControlPlaneHealthy, status: "True"}]}}]
        create: *app
        gives: *listed
  - case: live load fills a target, and an object never counts itself
    settings: {targets: [{name: a, load: 1, capacity: 2}], loadFrom: [{apiVersion: v1, kind: Namespace}, {apiVersion: v1, kind: Namespace}]}
    steps:
      - {cluster: [{kind: Namespace, metadata: {name: first, annotations: {"@/target": a}}}], create: {kind: Namespace}, refused: [a is full (2 of 2)]}
      - {create: {kind: Namespace, metadata: {name: first}}, gives: {metadata: {labels: {"@/target": a}}}}
  - case: the tenant's Namespace is read only if the labels do not decide
    settings:
      targets: [{name: open}, {name: vault, restricted: true}]
      tenantFrom: {namespaceLabel: tenant}
      rules: [{name: bank, targets: [{name: vault}], selector: [{matchTenant: {id: 4711}}, {matchLabel: {name: secret, value: true}}]}]
    steps:
      - {cluster: down, create: *app, gives: {metadata: {labels: {"@/target": open}}}}
      - {create: &secret {<<: *app, metadata: {labels: {secret: "true"}}}, refused: [cannot read Namespace]}
      - {cluster: [{kind: Namespace, metadata: {name: shop, labels: {tenant: "4711"}}}], create: *secret, gives: {metadata: {labels: {"@/target": vault}}}, because: ['rule "bank"']}
  - case: a missing rule object is no rules, and a broken one is a failed read
    settings: {targets: [{name: open}], rulesFrom: {<<: *stored, name: web}}
    steps:
      - {create: *app, gives: {metadata: {labels: {"@/target": open}}}}
      - {cluster: [&broken {kind: TargetScheduling, spec: {rules: [{targets: []}]}}], create: *app, refused: [TargetScheduling shop/web, "spec.rules[0].targets"]}
      - {create: *broken, refused: ["spec.rules[0].targets: must not be empty"]}
      - {create: {kind: TargetScheduling, metadata: {name: other}, spec: {}}, warned: [has no effect]}
  - case: faults
    settings:
      targets: [{name: a/b, priority: -1}, {name: c, labels: {"x y": z}, ready: "yes"}, {name: c, capacity: 1.5}]
      targetsFrom: {preset: landscaper, kind: Cluster}
      tenantFrom: {label: a, field: b}
      writeTo: {name: metadata.name}
      rulesFrom: {apiVersion: a/v1, kind: B}
      strategy: hashd
      rules: [{targets: [{name: a}], serviceTargetConfigs: [{name: a}], selector: [{}]}]
    faults:
      - "targets[0].name"
      - "targets[0].priority: must not be negative"
      - targets[1].labels.x y
      - "targets[1].ready: must be true or false"
      - targets[2].capacity
      - "targets[2].name: is not unique"
      - "targetsFrom.namespace: is required"
      - "targetsFrom.kind: cannot be combined with a preset"
      - "tenantFrom: needs exactly one"
      - writeTo.name
      - "rulesFrom.namespace: is required"
      - 'did you mean "hashed"?'
      - "rules[0].serviceTargetConfigs: means the same as `targets`"
      - "rules[0].selector[0]: needs exactly one"
  - case: a restriction or a capacity that cannot be read binds
    settings: {targetsFrom: {preset: ocm}}
    steps:
      - cluster: [{<<: *managed, metadata: {name: vault, namespace: null, labels: {"@/restricted": "yes"}}}, {<<: *managed, metadata: {name: small, namespace: null, labels: {"@/capacity": few}}}]
        create: {<<: *app, metadata: {annotations: {"@/target": vault}}}
        warned: &unreadable [vault counts as not ready, small counts as not ready]
        refused: [vault is restricted]
      - {create: {<<: *app, metadata: {annotations: {"@/target": small}}}, warned: *unreadable, refused: [small is full]}
  - case: an invisible inline target hides the listed one with its id, and no other
    settings: {strategy: hashed, targets: [{name: old, namespace: shop, visible: false}], targetsFrom: {preset: ocm}}
    steps:
      - {cluster: [{<<: *managed, metadata: {name: old}}], create: *app, refused: [no visible target]}
      - {cluster: [{<<: *managed, metadata: {name: old, namespace: other}}], create: *app, gives: {metadata: {annotations: {"@/target": other/old}}}}
  - case: a rule's target that does not exist is warned of
    settings: {targets: [{name: shared}, {name: vault, restricted: true}], rules: [{name: acme, targets: [{name: valut}]}]}
    steps:
      - {create: *app, warned: ['no target of rule "acme" exists: valut'], gives: {metadata: {labels: {"@/target": shared}}}}
      - settings: {targets: [{name: vault}], rules: [{name: acme, targets: [{name: vault}, {name: spare}]}]}
        create: *app
        warned: ["do not exist: spare"]
        gives: {metadata: {labels: {"@/target": vault}}}
  - case: maintenance closes a target from its lead time, and moves nothing
    settings: *patching
    steps:
      - {at: "2027-01-09T19:59:59Z", create: {kind: Job}, gives: {metadata: {annotations: {"@/target": early}}}}
      - {at: "2027-01-09T20:00:00Z", patch: {metadata: {labels: {a: b}}}}
      - {create: {kind: Job}, gives: {metadata: {annotations: {"@/target": long}}}}
      - {create: {kind: Job, metadata: {annotations: {"@/target": early}}}, warned: ["early is in maintenance until 2027-01-10T02:00:00Z; it is kept"], gives: {metadata: {labels: {"@/target": early}}}}
      - {at: "2027-01-10T02:00:00Z", create: {kind: Job}, gives: {metadata: {annotations: {"@/target": early}}}}
  - case: a refusal says what removed each target, and which opens first
    settings: {<<: *patching, rules: [*in_eu]}
    steps:
      - at: "2027-01-09T22:00:00Z"
        create: {kind: Job}
        refused: [broken is not ready and is in maintenance, "long is in maintenance until 2027-01-10T07:00:00Z", "the first to open again is early, at 2027-01-10T02:00:00Z"]
      - {settings: {<<: *patching, strategy: hashed, rules: [{targets: [{name: early}]}]}, create: {kind: Job}, warned: [hashed ignores maintenance], gives: {metadata: {annotations: {"@/target": early}}}}
  - case: a listed target with an unknown calendar is not ready, and an inline one stands in for it
    settings: &listing {calendars: *weekend, strategy: hashed, targetsFrom: {apiVersion: v1, kind: ConfigMap}}
    steps:
      - cluster: [{kind: ConfigMap, metadata: {name: a, labels: {"@/maintenance": saturdy}}}]
        create: {kind: Job}
        warned: ['there is no calendar "saturdy"; did you mean "saturday"?']
        refused: [shop/a is not ready]
      - {settings: {<<: *listing, targets: [{name: a, namespace: shop}]}, create: {kind: Job}, gives: {metadata: {annotations: {"@/target": shop/a}}}}
  - case: the faults of maintenance, schedules and targetSelector
    settings:
      targets: [{name: a, maintenance: {calendar: none}}, {name: b, maintenance: {type: cron, cronExpression: "@daily", action: apply}}]
      rules: [{targets: [{name: a}], targetSelector: {}}, {schedule: {type: cron}}, {targetSelector: {matchLabel: {}}}]
    faults: ["targets[0].maintenance.calendar", "targets[1].maintenance.action", "rules[0].targetSelector: cannot be given with targets", "rules[1].targets: is required, unless", "rules[1].schedule.cronExpression", "rules[2].targetSelector.matchLabel"]
  - case: a selector opens restricted targets, and causes no fallback
    settings: {strategy: hashed, targets: [{name: own, restricted: true, labels: {region: eu}}, {name: spare}], rules: [*in_eu]}
    steps:
      - {create: {kind: Job}, gives: {metadata: {annotations: {"@/target": own}}}}
      - {create: {kind: Job, metadata: {annotations: {"@/target": spare}}}, refused: [spare is not one of them]}
      - {settings: {targets: [{name: spare}], rules: [*in_eu, {targets: [{name: gone}]}]}, create: {kind: Job}, warned: [gone], refused: ['none has the labels "region=eu"']}
  - case: a closed rule is as if absent, and an open one moves nothing
    settings: &sundays
      <<: *patching
      tenantFrom: {namespaceLabel: tenant}
      rules: [{priority: 9, schedule: {calendar: sunday}, selector: [{matchTenant: {id: acme}}], targets: [{name: spare}]}, {targets: [{name: long}]}]
    steps:
      - {at: "2027-01-10T21:59:59Z", create: {kind: Job}, gives: {metadata: {annotations: {"@/target": long}}}}
      - {at: "2027-01-10T22:00:01Z", cluster: [{kind: Namespace, metadata: {name: shop, labels: {tenant: acme}}}], patch: {}}
      - {create: {kind: Job}, gives: {metadata: {annotations: {"@/target": spare}}}}
      - {settings: {<<: *sundays, mode: verify}, create: &on_long {kind: Job, metadata: {annotations: {"@/target": long}, labels: {"@/target": long}}}}
      - {at: "2027-01-10T22:01:00Z", create: *on_long, refused: [long is not one of them]}
  - case: a rule object's schedule may name the settings' calendars
    settings: {<<: *patching, rulesFrom: {apiVersion: "@/v1alpha1", kind: TargetScheduling, namespace: shop}}
    steps:
      - {create: &weekly_rule {kind: TargetScheduling, spec: {rules: [{schedule: {calendar: sunday}, targetSelector: {matchLabels: {region: us}}}]}}}
      - {create: {kind: TargetScheduling, spec: {rules: [{schedule: {calendar: monday}, targets: [{name: spare}]}]}}, refused: ["spec.rules[0].schedule.calendar"]}
      - {at: "2027-01-10T22:00:00Z", cluster: [*weekly_rule], create: {kind: Job}, gives: {metadata: {annotations: {"@/target": spare}}}}
  - case: reassign chooses again, and is removed
    settings: &moving {allowReassignment: true, strategy: hashed, writeTo: {name: spec.cluster}, targets: [{name: old}]}
    steps:
      - {create: {kind: Job, metadata: {annotations: {"@/reassign": "true"}}}, gives: {metadata: {annotations: {"@/target": old, "@/reassign": null}}}}
      - {settings: {<<: *moving, targets: [{name: old, ready: false}]}, patch: &again {metadata: {annotations: {"@/reassign": "true"}}}, refused: [old is not ready]}
      - settings: &emptying {<<: *moving, targets: [{name: old, ready: false}, {name: new}, {name: wish, priority: 0}]}
        patch: *again
        gives: {metadata: {annotations: {"@/target": new, "@/reassign": null}, labels: {"@/target": new}}, spec: {cluster: new}}
      - {patch: {<<: *again, spec: {cluster: wish}}, gives: {metadata: {annotations: {"@/target": wish, "@/reassign": null}}}}
      - {settings: {<<: *emptying, allowReassignment: false}, patch: *again, warned: [allowReassignment]}
  - case: reassign adopts an object from before the install, where it stands
    settings: *emptying
    steps:
      - {unseen: {apiVersion: batch/v1, kind: Job, metadata: {name: web}}, patch: {}}
      - {patch: *again, gives: {metadata: {annotations: {"@/target": new, "@/reassign": null}}}}
      - {unseen: {metadata: {annotations: null, labels: null}, spec: {cluster: wish}}, patch: *again, gives: {metadata: {annotations: {"@/target": wish}}}}
  - case: with onlyPlaceholder, only the placeholder is placed, and a known target is checked
    settings: &opting {strategy: hashed, targets: [{name: north}, {name: vault, restricted: true}], writeTo: {name: spec.name, placeholder: unplaced, onlyPlaceholder: true}}
    steps:
      - {create: {kind: Job, spec: {server: x}}}
      - {patch: {spec: {server: null, name: in-cluster}}}
      - {patch: {spec: {name: vault}}, refused: [vault is restricted]}
      - {patch: {spec: {name: unplaced}}, gives: &on_north {metadata: {annotations: {"@/target": north}}, spec: {name: north}}}
      - {put: {kind: Job, spec: {name: unplaced}}, gives: *on_north}
      - {patch: {spec: {name: in-cluster}}, refused: [permanent]}
      - {put: {kind: Job, spec: {server: x}}, warned: ["field spec.name is empty, and stays so"], gives: {metadata: {annotations: {"@/target": north}}, spec: {name: null}}}
      - {create: {kind: Job, spec: {name: north}}, gives: *on_north}
      - {settings: {<<: *opting, allowReassignment: true}, patch: {spec: {name: in-cluster}}, gives: {metadata: {annotations: null, labels: {"@/target": null}}, spec: {name: in-cluster}}}
      - {create: {kind: Job, metadata: {annotations: {"@/target": vault}}, spec: {server: x}}, refused: [vault is restricted]}
      - {create: {kind: Job, metadata: {annotations: {"@/target": north}}, spec: {name: in-cluster}}, refused: [there is no target in-cluster]}
  - case: with onlyPlaceholder, a label does not move an object that names another place, and a release holds
    settings: {<<: *opting, allowReassignment: true}
    steps:
      - {create: {kind: Job, spec: {name: in-cluster}}}
      - {patch: {metadata: {labels: {"@/target": north}}}, refused: [there is no target in-cluster]}
      - {create: {kind: Job, spec: {name: unplaced}}, gives: *on_north}
      - {patch: {metadata: {annotations: {"@/reassign": "true"}}, spec: {name: null, server: x}}, gives: {metadata: {annotations: null, labels: {"@/target": null}}}}
  - case: onlyPlaceholder needs one
    settings: {targets: [{name: a}], writeTo: {name: spec.name, onlyPlaceholder: true}}
    faults: ["writeTo.onlyPlaceholder: needs a placeholder"]
  - case: a rule that follows the target label is warned of
    settings: {targets: [{name: open}, {name: vault, restricted: true}], rulesFrom: {apiVersion: "@/v1alpha1", kind: TargetScheduling, namespace: shop}}
    steps:
      - {create: &by_label {kind: TargetScheduling, spec: {rules: [{targets: [{name: vault}], selector: [{matchLabel: {name: "@/target", value: vault}}]}]}}, warned: [anyone can claim]}
      - {cluster: [*by_label], create: {kind: Job, metadata: {labels: {"@/target": vault}}}, warned: [anyone can claim], gives: {metadata: {annotations: {"@/target": vault}}}}
