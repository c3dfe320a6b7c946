# The format is described in tests/tables/case.rs. `@/` is short for `wherewhen.policy/`.
anchors:
  - &fleet
    - {name: oslo, provider: gcp, priority: 3, labels: {region: eu}}
    - {name: rome, provider: gcp, labels: {region: eu}}
    - {name: lima, provider: gcp, priority: 9, labels: {region: sa}}
    - {name: "007", provider: gcp, restricted: true, labels: {region: eu}}
    - {name: rome, namespace: aws}
  - &checking {targets: *fleet, intentFrom: {field: spec.intent}}
  - &recording {<<: *checking, record: true}
  - &oslo {clusterProvider: gcp, cluster: oslo}
  - &rome {clusterProvider: gcp, cluster: rome}
  - &eu {clusterProvider: gcp, clusterLabel: region=eu}
  - &anywhere {kind: Job, spec: {intent: {anyOf: [{clusterProvider: gcp, clusterLabel: region}]}}}
  - &oslo_down [{name: oslo, provider: gcp, ready: false, labels: {region: eu}}, {name: rome, provider: gcp, labels: {region: eu}}]
cases:
  - case: YAML as people write it
    settings: {targets: *fleet, record: true, constraints: [{name: c, allowRestricted: true}]}
    steps:
      - create: {kind: Job, metadata: {annotations: {"@/intent": "\uFEFF---\r\n---\r\nallOf:\r\n- &leaf {provider-name: gcp, cluster-name: 007}\r\n- anyOf: [*leaf]\r\n- *leaf # again\r\n---\r\n"}}}
        gives: {metadata: {annotations: {"@/clusters": gcp/007, "@/groups": '[{"group":1,"clusters":["gcp/007"]},{"group":2,"clusters":["gcp/007"]}]'}}}
      - {create: {kind: Job, metadata: {annotations: {"@/intent": "anyOf: []\n---\nallOf: []"}}}, refused: [several YAML documents]}
      - {create: {kind: Job, metadata: {annotations: {"@/intent": ""}}}, refused: [names no cluster]}
      - {create: {kind: Job, metadata: {annotations: {"@/intent": "anyOf: [{cluster: a, cluster: b, clusterProvider: c}]"}}}, refused: [given twice]}
  - case: every fault of form at once
    settings: {intentFrom: {field: spec.intent}}
    steps:
      - create: {kind: Job, spec: {intent: {allOf: [{<<: *oslo, anyOf: [*rome]}, {anyOf: []}, {allOf: [*oslo]}, {<<: *oslo, cluster-name: x}, {<<: *oslo, clustr: x}, 7]}}}
        refused: ["allOf[0]: has clusterProvider beside anyOf", "allOf[1].anyOf: is empty", "allOf[2]: nests allOf too deeply", "allOf[3].cluster: means the same", 'allOf[4].clustr: unknown key; did you mean "cluster"?', "allOf[5]: must be a map"]
  - case: an emptied group says what removed each member
    settings: {<<: *checking, targets: *oslo_down, constraints: [{name: not-eu, selector: {matchLabels: {export: "no"}}, targetSelector: {matchLabels: {cleared: "yes"}}}]}
    steps:
      - {create: {kind: Job, spec: {intent: {anyOf: [*oslo]}}}, refused: ["anyOf: no cluster is left in this group: gcp/oslo is not ready"]}
      - {create: {kind: Job, metadata: {labels: {export: "no"}}, spec: {intent: {anyOf: [*rome]}}}, refused: ['gcp/rome is forbidden by constraint "not-eu", which requires "cleared=yes"']}
      - {create: {kind: Job, spec: {intent: {allOf: [*oslo]}}}, warned: [the mandatory cluster gcp/oslo is not ready]}
      - {create: {kind: Job, spec: {intent: {allOf: [{clusterProvider: gcp, cluster: roma}]}}}, refused: ['did you mean "gcp/rome"?']}
  - case: the chosen must pair with the groups, which a greedy choice would miss
    settings: {<<: *checking, chosenFrom: {field: spec.on}}
    steps:
      - create: {kind: Job, spec: {"on": [" oslo, ", gcp/rome], intent: {allOf: [{anyOf: [*oslo, *rome]}, {anyOf: [*oslo]}]}}}
      - {patch: {spec: {"on": [oslo, rome]}}, refused: ['"rome" could be any of aws/rome, gcp/rome']}
      - {patch: {spec: {"on": [oslo, lima]}}, refused: [gcp/lima is surplus]}
      - {patch: {spec: {"on": [gcp/rome]}}, refused: ["group 2 (allOf[1]) needs one of gcp/oslo"]}
      - {patch: {spec: {intent: {allOf: [{anyOf: [*oslo, *rome]}]}}}, refused: [gcp/rome is surplus, taken by gcp/oslo]}
  - case: an outage does not move an object, but a constraint does
    settings: *recording
    steps:
      - {create: {kind: Job, spec: {intent: {anyOf: [*eu]}}}, gives: {metadata: {annotations: {"@/clusters": gcp/oslo}}}, because: [chose gcp/oslo]}
      - {settings: {<<: *recording, targets: *oslo_down}, patch: {spec: {intent: {anyOf: [*rome, *oslo]}}}, gives: {metadata: {annotations: {"@/clusters": gcp/oslo}}}}
      - settings: {<<: *recording, constraints: [{name: eu, selector: {matchLabels: {data: personal}}, targetSelector: {matchLabels: {region: eu}}}]}
        create: *anywhere
        gives: {metadata: {annotations: {"@/clusters": gcp/lima}}}
      - {patch: {metadata: {labels: {data: personal}}}, refused: [gcp/lima is forbidden]}
      - {patch: {metadata: {labels: {data: personal}, annotations: {"@/clusters": gcp/rome}}}, gives: {metadata: {annotations: {"@/groups": '[{"group":1,"clusters":["gcp/oslo","gcp/rome"]}]'}}}}
  - case: records in a field
    settings: {<<: *recording, chosenFrom: {field: spec.on}}
    steps:
      - {create: *anywhere, gives: {spec: {"on": gcp/lima}}}
      - {create: {kind: Job, spec: {"on": [], intent: {allOf: [*rome, *oslo]}}}, gives: &both {spec: {"on": [gcp/oslo, gcp/rome]}}}
      - {put: {kind: Job, spec: {intent: {allOf: [*rome, *oslo]}}}, gives: *both}
      - {patch: {spec: {intent: null}}, gives: {metadata: {annotations: null}, spec: {}}}
      - {create: {kind: Job, metadata: {annotations: {"@/groups": forged}}}, gives: {metadata: {annotations: null}}}
  - case: an object that is being deleted still cannot change its intent unchecked
    settings: *checking
    steps:
      - create: *anywhere
      - {unseen: {metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}, patch: {spec: {intent: {anyOf: [{clusterProvider: gcp, cluster: "007"}]}}}, refused: [restricted]}
      - {settings: {<<: *checking, targets: []}, patch: {metadata: {labels: {any: change}}}}
  - case: clusters chosen by the Namespace do not make an outage block an unrelated edit
    settings: {targets: *fleet, chosenFrom: {namespaceLabel: cluster}}
    steps:
      - {cluster: [{kind: Namespace, metadata: {name: shop, labels: {cluster: "007"}}}], create: {kind: Job}, refused: [restricted]}
      - {cluster: [{kind: Namespace, metadata: {name: shop, labels: {cluster: oslo}}}], create: {kind: Job}}
      - {cluster: down, patch: {spec: {parallelism: 2}}}
  - case: a provider comes from the preset, a label or the namespace, and the inventory is read only for an intent
    settings: {targetsFrom: {preset: ocm}, intentFrom: {field: spec.intent}, record: true}
    steps:
      - {cluster: down, create: {kind: Job}}
      - {create: *anywhere, refused: [cannot read ManagedCluster]}
      - cluster:
          - &managed
            apiVersion: cluster.open-cluster-management.io/v1
            kind: ManagedCluster
            metadata: {name: a, namespace: null, labels: {cloud: gcp, region: eu}}
            status: {conditions: [{type: ManagedClusterConditionAvailable, status: "True"}]}
          - {<<: *managed, metadata: {name: b, namespace: null, labels: {cloud: gcp, region: eu, "@/provider": own}}}
          - {<<: *managed, metadata: {name: "c,d", namespace: null, labels: {cloud: gcp, region: eu}}}
        create: *anywhere
        warned: ['"c,d" cannot be a target']
        gives: {metadata: {annotations: {"@/groups": '[{"group":1,"clusters":["gcp/a"]}]'}}}
  - case: faults
    settings: {record: true, chosenFrom: {label: at}, mode: verify, constraints: [{targetSelector: {matchLabel: {}}}]}
    faults: ["mode: unknown key", "chosenFrom: must be an annotation or a field", "record: can do nothing without clusters", "constraints[0].name: is required", 'did you mean "matchLabels"?']
