# Each list that an object, a record or the settings can hold. `tests/suite/growth.rs` explains the form.
parts:
  - &pod {kind: Pod, spec: {}}
  - &job {apiVersion: batch/v1, kind: Job}
  - &deployment {kind: Deployment, spec: {template: {spec: {containers: [{name: app}]}}}}
  - &crowded {kind: Deployment, spec: {template: {spec: {containers: [{MANY: {name: "c#"}}]}}}}
  - &always {type: time, startAt: "2020-01-01T00:00:00Z"}
  - &nightly {type: cron, cronExpression: "0 19 * * *", duration: 8h}
  - &office [{name: office, timeZone: Europe/Berlin, windows: [{type: cron, cronExpression: "0 7 * * MON-FRI", duration: 12h}]}]
  - &two_disks {rules: [{name: r, loadAffinity: [{nodeSelector: {matchLabels: {disk: ssd}}}, {nodeSelector: {matchLabels: {disk: nvme}}}]}]}
  - &one_disk {rules: [{name: r, loadAffinity: [{nodeSelector: {matchLabels: {disk: ssd}}}]}]}
  - &edges [{MANY: {name: "t#", provider: p, labels: {tier: edge, zone: "z#"}}}]
  - &any_edge {clusterProvider: p, clusterLabel: tier}

affinity-merger:
  a pod's NotIn on one key: {settings: *two_disks, object: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{MANY: {key: zone, operator: NotIn, values: ["v#"]}}]}]}}}}}}
  a pod's NotIn and bounds on one key:
    settings: *two_disks
    object: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{MANY: {key: size, operator: NotIn, values: ["9999#"]}}, {MANY: {key: size, operator: Gt, values: ["#"]}}]}]}}}}}
  a pod's long In, and NotIn after it:
    settings: *two_disks
    object: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [kept, {MANY: "v#"}]}, {MANY: {key: zone, operator: NotIn, values: ["v#"]}}]}]}}}}}
  a pod's keys: {settings: *two_disks, object: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{MANY: {key: "k#", operator: Exists}}]}]}}}}}}
  a pod's terms:
    from: 25
    settings: *one_disk
    object: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{MANY: {matchExpressions: [{key: zone, operator: NotIn, values: ["v#"]}]}}]}}}}}
  a pod's terms that contradict themselves:
    refused: true
    settings: *one_disk
    object: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{MANY: {matchExpressions: [{key: a, operator: Exists}, {key: a, operator: DoesNotExist}]}}]}}}}}
  a pod's nodeSelector and labels:
    settings: *two_disks
    object: {kind: Pod, metadata: {labels: {MANY: {"k#": v}}}, spec: {nodeSelector: {MANY: {"k#": v}}}}
  tolerations, of a pod and of the rules:
    settings: {reservedTaints: [gpu], rules: [{MANY: {name: "r#", tolerations: [{key: "a#", operator: Exists}]}}]}
    object: {kind: Pod, spec: {tolerations: [{MANY: {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}}]}}
  rules on one key:
    settings: {rules: [{MANY: {name: "r#", loadAffinity: [{nodeSelector: {matchExpressions: [{key: zone, operator: NotIn, values: ["v#"]}]}}]}}]}
    object: *pod
  rules on one key, over a pod's long In:
    settings: {rules: [{MANY: {name: "r#", loadAffinity: [{nodeSelector: {matchExpressions: [{key: zone, operator: NotIn, values: ["v#"]}]}}]}}]}
    object: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [zz, {MANY: "v#"}]}]}]}}}}}
  a rule's entries:
    from: 25
    settings: {rules: [{name: r, loadAffinity: [{MANY: {nodeSelector: {matchLabels: {pool: "p#"}}}}]}]}
    object: *pod
  a rule's namespaces: {settings: {rules: [{name: r, namespaces: [{MANY: "n#"}, shop], nodeSelector: {a: b}}]}, object: *pod}
  a DaemonSet's recorded keys:
    settings: {rules: [{MANY: {name: "r#", nodeSelector: {"k#": v}}}]}
    object: {kind: DaemonSet, spec: {template: {spec: {}}}}
  a DaemonSet's recorded tolerations:
    settings: {rules: [{name: r, tolerations: [{MANY: {key: "a#", operator: Exists}}]}]}
    object: {kind: DaemonSet, spec: {template: {spec: {tolerations: [{MANY: {key: "b#", operator: Exists}}]}}}}
  a DaemonSet's terms, all edited:
    from: 25
    settings: *one_disk
    object: {kind: DaemonSet, spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{MANY: {matchExpressions: [{key: zone, operator: NotIn, values: ["v#"]}]}}]}}}}}}}
    then: {kind: DaemonSet, spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{MANY: {matchExpressions: [{key: zone, operator: NotIn, values: ["v#"]}, {key: disk, operator: In, values: [ssd]}, {key: new, operator: Exists}]}}]}}}}}}}
  rules on one calendar, that roll out:
    settings: {calendars: *office, rules: [{MANY: {name: "r#", schedule: {calendar: office}, running: rollout, nodeSelector: {"k#": v}}}]}
    object: *deployment
  rules that will still open:
    settings: {rules: [{MANY: {name: "r#", schedule: *nightly, nodeSelector: {"k#": v}}}]}
    object: *deployment
  Velero's entries:
    from: 25
    settings: {}
    object:
      apiVersion: oadp.openshift.io/v1alpha1
      kind: DataProtectionApplication
      spec: {configuration: {nodeAgent: {podConfig: {nodeSelector: {a: b}}, loadAffinity: [{MANY: {nodeSelector: {matchLabels: {pool: "p#"}}}}]}}}

scheduled-scaler:
  a rule's exclusions: {settings: {rules: [{name: r, namespaces: [shop], schedule: *always, strategy: {sleep: {}}, exclude: [{MANY: {kind: Deployment, name: "d#"}}]}]}, object: *deployment, from: 10}
  containers under a resource floor:
    settings: &cpu_floor {rules: [{name: r, schedule: *always, targetRefs: &web {kind: Deployment, name: web}, strategy: {static: {minAllocatedResources: {cpu: 1}}}}]}
    object: *crowded
  containers under a total for the pod:
    settings: *cpu_floor
    object: {kind: Deployment, spec: {template: {spec: {resources: {requests: {cpu: 1}}, initContainers: [{name: i}], containers: [{MANY: {name: "c#"}}]}}}}
    from: 90
  containers that a rule names:
    settings: {rules: [{name: r, schedule: *always, targetRefs: *web, strategy: {static: {containerMinAllocatedResources: [{MANY: {containerName: "c#", resources: {cpu: 1}}}]}}}]}
    object: *crowded
  containers that are given back:
    settings: *cpu_floor
    object: *crowded
    then: {metadata: {annotations: {"@/suspend-until": "2030-01-01T00:00:00Z"}}}
  a Tortoise's containers:
    settings: {rules: [{name: r, schedule: *always, targetRefs: {tortoiseName: web}, strategy: {static: {minAllocatedResources: {cpu: 1}}}}]}
    object: {apiVersion: autoscaling.mercari.com/v1beta3, kind: Tortoise, spec: {autoscalingPolicy: [{MANY: {containerName: "c#"}}]}}
  a crowded Tortoise's containers that are given back:
    from: 150
    settings: {rules: []}
    object:
      apiVersion: autoscaling.mercari.com/v1beta3
      kind: Tortoise
      metadata: {annotations: {"@/scaling-baseline": {JSON: {v: 1, fields: {MANY: {"resourcePolicy[c#].minAllocatedResources.cpu": {was: "1", wrote: "2"}}}}}}}
      spec: {resourcePolicy: [{MANY: {containerName: "c#", minAllocatedResources: {cpu: "2"}}}]}
  a crowded template with a record:
    from: 1100
    settings: *cpu_floor
    object: {<<: *crowded, metadata: {annotations: {"@/scaling-baseline": {JSON: {v: 1, fields: {"containers[c1].resources.limits.cpu": {was: "1"}}}}}}}
  rules in force:
    settings: {calendars: *office, rules: [{MANY: {name: "r#", schedule: {calendar: office}, targetRefs: *web, strategy: &nine {static: {minimumMinReplicas: 9}}}}]}
    object: *deployment
  rule objects:
    settings: {maximum: {replicas: 9}, rulesFrom: {apiVersion: "@/v1alpha1", kind: ScheduledScaling}}
    cluster: [{MANY: {apiVersion: "@/v1alpha1", kind: ScheduledScaling, metadata: {name: "r#"}, spec: {schedule: *always, targetRefs: *web, strategy: *nine}}}]
    object: *deployment
  rule objects that are not valid:
    settings: {maximum: {replicas: 1}, rulesFrom: {apiVersion: "@/v1alpha1", kind: ScheduledScaling}}
    cluster: [{MANY: {apiVersion: "@/v1alpha1", kind: ScheduledScaling, metadata: {name: "r#"}, spec: {schedule: *always, targetRefs: *web, strategy: *nine}}}]
    object: *deployment
  a record's fields:
    settings: *cpu_floor
    object: {<<: *crowded, metadata: {annotations: {"@/scaling-baseline": {JSON: {v: 1, fields: {MANY: {"containers[c#].resources.limits.cpu": {was: "1"}}}, created: [{MANY: "containers[c#]"}]}}}}}
  other installs' records:
    settings: {rules: [{name: r, schedule: *always, targetRefs: *web, strategy: *nine}]}
    object: {<<: *deployment, metadata: {annotations: {MANY: {"@/scaling-baseline.i#": '{"v":1,"fields":{"replicas":{"wrote":7}}}'}}}}
  holidays:
    settings: {rules: [{name: r, schedule: {<<: *nightly, except: [{MANY: "2027-01-06"}]}, targetRefs: *web, strategy: *nine}]}
    object: *deployment
  spans in an owner's hours:
    from: 3
    settings: {ownerHours: true}
    cluster: &shop [{kind: Namespace, metadata: {name: shop, namespace: null}}]
    object: {<<: *deployment, metadata: {annotations: {"@/awake": {JOIN: [{MANY: "Mon-Fri 08:00-18:00 UTC, "}, Sat 10:00-11:00 UTC]}}}}
  calendars that an owner may name:
    from: 9
    settings: {ownerHours: true, calendars: [{MANY: {name: "c#", timeZone: UTC, hours: Mon-Fri 08:00-18:00}}, {name: last, timeZone: UTC, hours: Sat 10:00-11:00}]}
    cluster: *shop
    object: {<<: *deployment, metadata: {annotations: {"@/awake": last}}}
  operators' kinds:
    from: 10
    settings: {kinds: [{MANY: {apiVersion: example.com/v1, kind: "K#", replicas: spec.size}}]}
    object: *deployment

time-window-annotator:
  a rule's annotations:
    settings: &many_keys {rules: [{name: r, schedule: *always, annotations: {MANY: {"example.com/k#": v}}}]}
    object: *pod
  the owner's annotations, overridden and given back:
    settings: *many_keys
    object: {kind: Pod, metadata: {annotations: {MANY: {"example.com/k#": own}}}}
    then: {metadata: {annotations: {"@/suspend-until": "2030-01-01T00:00:00Z"}}}
  a record's keys:
    from: 300
    settings: {}
    object: {kind: Pod, metadata: {annotations: {MANY: {"k#": b}, "@/annotations-baseline": {JSON: {v: 1, fields: {MANY: {"k#": {was: a, wrote: b}}}}}}}}
  a rollback under many keys:
    settings: *many_keys
    object: *deployment
    then: {metadata: {annotations: {deployment.kubernetes.io/revision: "1"}}, spec: {template: {spec: {containers: [{name: earlier}]}}}}
  rules in force: {settings: {rules: [{MANY: {name: "r#", schedule: *always, annotations: {"k#": v}}}]}, object: *pod}
  rules that end:
    settings: {rules: [{MANY: {name: "r#", schedule: *always, annotations: {"k#": v}}}]}
    object: *pod
    then: {metadata: {annotations: {"@/suspend-until": "2030-01-01T00:00:00Z"}}}
  a selector's labels:
    settings: {rules: [{name: r, schedule: *always, selector: {matchLabels: {MANY: {"k#": v}}}, annotations: {a: b}}]}
    object: {kind: Pod, metadata: {labels: {MANY: {"k#": v}}}}
  a rule object's faults:
    refused: true
    settings: {allowedPrefixes: [a/], rulesFrom: {apiVersion: "@/v1alpha1", kind: AnnotationScheduleRule}}
    object: {apiVersion: "@/v1alpha1", kind: AnnotationScheduleRule, spec: {schedule: *always, annotations: {MANY: {"k#": v}}}}
  allowed prefixes: {settings: {allowedPrefixes: [{MANY: "p#/"}, k], rules: [{name: r, schedule: *always, annotations: {k: v}}]}, object: *pod}

target-selector:
  targets: {settings: {targets: *edges}, object: *job}
  listed targets, and their load:
    settings: {targetsFrom: {apiVersion: v1, kind: ConfigMap}, loadFrom: [{apiVersion: batch/v1, kind: Job}]}
    cluster:
      - MANY: {kind: ConfigMap, metadata: {name: "t#"}}
      - MANY: {<<: *job, metadata: {name: "j#", labels: {"@/target": "t#"}, annotations: {"@/target": "shop/t#"}}}
    object: *job
  rules, each with its target: {settings: {targets: *edges, rules: [{MANY: {name: "r#", targets: [{name: "t#"}]}}]}, object: *job}
  timed rules: {settings: {calendars: *office, targets: *edges, rules: [{MANY: {name: "r#", schedule: {calendar: office}, targets: [{name: "t#"}]}}]}, object: *job}
  targets under a targetSelector: {settings: {targets: *edges, rules: [{name: r, targetSelector: {matchLabels: {tier: edge}}}]}, object: *job}
  maintenance schedules:
    settings: {targets: [{MANY: {name: "t#", maintenance: {<<: *nightly, leadTime: "#s"}}}]}
    object: *job
  a claim to no target: {refused: true, settings: {targets: *edges}, object: {<<: *job, metadata: {annotations: {"@/target": none}}}}

placement-validator:
  a group's members:
    settings: &recording {record: true, targets: *edges}
    object: {<<: *job, metadata: {annotations: {"@/intent": {JSON: {anyOf: [*any_edge]}}}}}
  an intent's leaves:
    settings: *recording
    object: {<<: *job, metadata: {annotations: {"@/intent": {JSON: {anyOf: [{MANY: {clusterProvider: p, cluster: "t#"}}]}}}}}
  an intent's groups:
    settings: *recording
    object: {<<: *job, metadata: {annotations: {"@/intent": {JSON: {allOf: [{MANY: {anyOf: [{clusterProvider: p, cluster: "t#"}]}}]}}}}}
    then: {metadata: {labels: {checked: again}}}
  mandatory clusters, written out:
    settings: {<<: *recording, writeTo: [{field: spec.clusters, each: {name: "{name}", zone: "{label:zone}"}}]}
    object: {<<: *job, metadata: {annotations: {"@/intent": {JSON: {allOf: [*any_edge]}}}}}
  chosen clusters that do not exist:
    refused: true
    settings: {targets: *edges, chosenFrom: {field: spec.clusters}}
    object: {<<: *job, spec: {clusters: [{MANY: "p/none#"}]}}
  constraints:
    settings: {record: true, targets: [{name: a, provider: p, labels: {tier: edge}}], constraints: [{MANY: {name: "c#", targetSelector: {matchExpressions: [{key: zone, operator: NotIn, values: ["v#"]}]}}}]}
    object: {<<: *job, metadata: {annotations: {"@/intent": {JSON: {anyOf: [*any_edge]}}}}}
  a staggered pair:
    settings:
      record: true
      constraints: [{name: up, staggerMaintenance: true}]
      targets: [{MANY: {name: "t#", provider: p, priority: 9, labels: {tier: edge, zone: "z#"}, maintenance: *nightly}}, {name: last, provider: p, labels: {tier: edge, zone: y1}}]
    object: {<<: *job, metadata: {annotations: {"@/intent": {JSON: {anyOf: [*any_edge], count: 2, spreadBy: zone}}}}}
field-scheduler:
  fields that a rule sets, and that are given back:
    from: 20
    settings:
      fields: [{MANY: {name: "f#", apiVersion: v1, kind: ResourceQuota, path: "spec.hard.r#", type: quantity}}]
      rules: [{name: r, schedule: *always, set: {MANY: {"f#": 1}}}]
    object: &quota {kind: ResourceQuota, spec: {}}
    then: &suspended {metadata: {annotations: {"@/suspend-until": "2030-01-01T00:00:00Z"}}}
  rules in force:
    settings: {fields: &one_limit [{name: f, apiVersion: v1, kind: ResourceQuota, path: spec.hard.pods, type: quantity}], rules: [{MANY: {name: "r#", schedule: *always, set: {f: 1}}}]}
    object: *quota
  fields that a rule removes:
    from: 20
    settings:
      fields: [{MANY: {name: "f#", apiVersion: v1, kind: ResourceQuota, path: "spec.hard.r#", type: quantity}}]
      rules: [{name: r, schedule: *always, remove: [{MANY: "f#"}]}]
    object: {kind: ResourceQuota, spec: {hard: {MANY: {"r#": "1"}}}}
    then: *suspended
  the steps of a path:
    from: 1
    settings:
      fields: [{name: f, apiVersion: v1, kind: Widget, path: {JOIN: [spec, {MANY: ".k#"}]}, type: integer}]
      rules: [{name: r, schedule: *always, set: {f: 1}}]
    object: {kind: Widget, spec: {}}
    then: *suspended
  a rule's names: {settings: {fields: *one_limit, rules: [{name: r, names: [{MANY: "n#"}, web], schedule: *always, set: {f: 1}}]}, object: *quota}
  the items of a list:
    settings:
      fields: [{name: f, apiVersion: v1, kind: Widget, path: "spec.sets[name=last].count", type: integer}]
      rules: [{name: r, schedule: *always, set: {f: 1}}]
    object: {kind: Widget, spec: {sets: [{MANY: {name: "s#"}}, {name: last, count: 4}]}}
    then: *suspended
  a value's members:
    settings: {fields: [{name: f, apiVersion: v1, kind: Widget, path: spec.all, type: json}], rules: [{name: r, schedule: *always, set: {f: {MANY: {"k#": 1}}}}]}
    object: {kind: Widget, spec: {all: {MANY: {"own#": 1}}}}
    then: {spec: {all: {more: 1}}}
  a record's entries:
    settings: {fields: *one_limit}
    object: {kind: ResourceQuota, metadata: {annotations: {"@/fields-baseline": {JSON: {v: 1, fields: {MANY: {"k#": {was: a, wrote: b}}}, created: [{MANY: "m#"}]}}}}}
change-freeze:
  rules in force: {settings: {rules: [{MANY: {name: "r#", schedule: *always}}]}, object: *deployment, refused: true}
  rules that between them never close:
    settings: {rules: [{MANY: {name: "r#", schedule: *nightly}}, {name: n, schedule: *nightly}, {name: d, schedule: {<<: *nightly, outside: true}}]}
    object: *deployment
    refused: true
  exempt writers:
    settings: {rules: &frozen [{name: r, schedule: *always, deny: [change], targetResources: [deployments, configmaps]}], exempt: {users: [{MANY: "u#"}], groups: [{MANY: "g#"}], serviceAccounts: [{MANY: "ops/a#"}]}}
    object: *deployment
  the members of an object: {settings: {rules: *frozen}, object: {kind: ConfigMap, data: {MANY: {"k#": v}}, MANY: {"m#": 1}}}
  the stars in a pattern: {from: 3, settings: {rules: [{name: r, schedule: *always, deny: [change], namespaces: [{JOIN: [s, {MANY: "*"}, p]}]}]}, object: *deployment}
  namespace patterns: {from: 90, settings: {rules: [{name: r, schedule: *always, deny: [change], namespaces: [{MANY: "team#-*-x"}, "s*p"]}]}, object: *deployment}
  spans of hours: {from: 3, settings: {rules: [{name: r, deny: [change], schedule: {timeZone: UTC, hours: [{MANY: Mon-Fri 08:00-18:00}]}}]}, object: *deployment}
