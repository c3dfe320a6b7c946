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
  - &weekend
    - {name: saturday, timeZone: UTC, windows: [{type: cron, cronExpression: "0 22 * * SAT", duration: 4h}]}
    - {name: sunday, timeZone: UTC, windows: [{type: cron, cronExpression: "0 22 * * SUN", duration: 4h}]}
  - &planned
    record: true
    intentFrom: {field: spec.intent}
    calendars: *weekend
    targets:
      - {name: a, provider: p, priority: 9, labels: {edge: "1", region: eu}, maintenance: {calendar: saturday}}
      - {name: b, provider: p, priority: 7, labels: {edge: "1", region: eu}, maintenance: {calendar: saturday}}
      - {name: c, provider: p, priority: 5, labels: {edge: "1", region: us}, maintenance: {calendar: saturday}}
      - {name: d, provider: p, priority: 3, labels: {edge: "1", region: us}, maintenance: {calendar: sunday}}
      - {name: e, provider: p, priority: 1, labels: {edge: "1"}, maintenance: {calendar: saturday, leadTime: 1h}}
  - &staggering {<<: *planned, constraints: [{name: up, staggerMaintenance: true}]}
  - &edges [{clusterProvider: p, clusterLabel: edge}]
  - &two_edges {kind: Job, spec: {intent: {anyOf: *edges, count: 2}}}
  - &two_regions {anyOf: *edges, count: 2, spreadBy: region}
  - &delivering
    record: true
    intentFrom: {field: spec.intent}
    targetsFrom: {apiVersion: v1, kind: ConfigMap}
    writeTo: [&elements {field: spec.generators.0.elements, each: {cluster: "{name}", at: "{provider}/{label:region}/{namespace}", weight: 1}}]
  - &members
    - {kind: ConfigMap, metadata: {name: a, labels: {region: eu}}}
    - {kind: ConfigMap, metadata: {name: b, labels: {region: us}}}
    - {kind: ConfigMap, metadata: {name: bare}}
  - &set {kind: Job, spec: {generators: [{}], intent: {allOf: [{clusterProvider: shop, clusterLabel: region}]}}}
  - &filled {spec: {generators: [{elements: [{cluster: a, at: shop/eu/shop, weight: 1}, {cluster: b, at: shop/us/shop, weight: 1}]}]}}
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
  - case: a group's record has count and spreadBy only where they are given
    settings: *planned
    steps:
      - create: {kind: Job, spec: {intent: {allOf: [*two_regions, {anyOf: [{clusterProvider: p, cluster: a}], count: 1}], anyOf: [{clusterProvider: p, cluster: e}]}}}
        gives: {metadata: {annotations: {"@/clusters": "p/a,p/c,p/e", "@/groups": '[{"group":1,"clusters":["p/a","p/b","p/c","p/d"],"count":2,"spreadBy":"region"},{"group":2,"clusters":["p/a"],"count":1},{"group":3,"clusters":["p/e"]}]'}}}
      - {settings: {<<: *planned, intentFrom: {annotation: intent}}, create: {kind: Job, metadata: {annotations: {intent: "intent:\n  anyOf: [{clusterProvider: p, clusterLabel: edge}]\n  count: 3"}}}, gives: {metadata: {annotations: {"@/clusters": "p/a,p/b,p/c"}}}}
  - case: the faults of count and spreadBy
    settings: *planned
    steps:
      - create: {kind: Job, spec: {intent: {count: 2, allOf: [{anyOf: *edges, count: 0}, {anyOf: *edges, count: 1.5, spreadBy: 'a"b'}, {clusterProvider: p, clusterLabel: edge, spreadBy: region}]}}}
        refused: ["allOf[0].count", "allOf[1].count", "allOf[1].spreadBy", "allOf[2].spreadBy: belongs beside an anyOf", "| count: belongs beside"]
  - case: a mandatory member counts towards its group, even while it is down
    settings: *planned
    steps:
      - {create: &with_b {kind: Job, spec: {intent: {<<: *two_regions, allOf: [{clusterProvider: p, cluster: b}]}}}, gives: {metadata: {annotations: {"@/clusters": "p/b,p/c"}}}}
      - {at: "2027-01-09T22:00:00Z", create: *with_b, warned: [the mandatory cluster p/b is in maintenance], gives: {metadata: {annotations: {"@/clusters": "p/b,p/d"}}}}
      - {at: "2027-01-06T12:00:00Z", create: {kind: Job, spec: {intent: {<<: *two_regions, allOf: [{clusterProvider: p, clusterLabel: region=eu}]}}}, refused: ['mandatory members must differ in the label "region", but p/a, p/b both have "eu"']}
  - case: a count that cannot be met says what removed each member, and when the first is back
    settings: *planned
    steps:
      - at: "2027-01-09T22:00:00Z"
        create: {kind: Job, spec: {intent: *two_regions}}
        refused: ['a count of 2 clusters that differ in the label "region", and has only p/d ("us")', p/a is in maintenance until, 'p/e has no label "region"', "the first to open again is a, at 2027-01-10T02:00:00Z"]
  - case: chosen clusters must meet the count and differ
    settings: {<<: *planned, record: false, chosenFrom: {field: spec.on}}
    steps:
      - {create: {kind: Job, spec: {"on": [a, c], intent: *two_regions}}}
      - {patch: {spec: {"on": [a]}}, refused: [needs a count of 2 of]}
      - {patch: {spec: {"on": [a, e]}}, refused: ['p/e has no label "region"']}
      - {patch: {spec: {"on": [a, b, c], intent: {spreadBy: null}}}, refused: [p/c is surplus]}
  - case: nothing leaves a cluster for its maintenance, and an audit does not mind it
    settings: *planned
    steps:
      - {create: *two_edges, gives: {metadata: {annotations: {"@/clusters": "p/a,p/b"}}}}
      - {at: "2027-01-09T22:00:00Z", patch: {spec: {intent: {count: 3}}}, gives: {metadata: {annotations: {"@/clusters": "p/a,p/b,p/d"}}}}
      - {settings: {<<: *planned, record: false}, create: &placed {<<: *two_edges, metadata: {annotations: {"@/clusters": "p/a,p/b"}}}, refused: [in maintenance]}
      - {request: {userInfo: {username: ""}}, create: *placed}
  - case: staggering names the first outage, with or without an intent
    settings: *staggering
    steps:
      - {create: {kind: Job, metadata: {annotations: {"@/clusters": "p/a,p/e"}}}, refused: ['constraint "up"', "2027-01-09T22:00:00Z"]}
      - {create: {kind: Job, metadata: {annotations: {"@/clusters": "p/a,p/d"}}}}
      - {create: {kind: Job, spec: {intent: {anyOf: *edges}}}, refused: ["takes down p/a at 2027-01-09T22:00:00Z, and no other choice"]}
      - {create: {kind: Job, spec: {intent: {allOf: [{clusterProvider: p, cluster: a}], anyOf: *edges}}}, gives: {metadata: {annotations: {"@/clusters": "p/a,p/d"}}}}
      - {at: "2027-01-10T22:00:00Z", create: *two_edges, refused: [no other choice, "the first to open again is d, at 2027-01-11T02:00:00Z"]}
  - case: a cluster whose calendar is unknown staggers nothing
    settings: {<<: *staggering, targetsFrom: {apiVersion: v1, kind: ConfigMap}}
    steps:
      - cluster: [{kind: ConfigMap, metadata: {name: x, labels: {"@/maintenance": gone}}}]
        create: {kind: Job, metadata: {annotations: {"@/clusters": "p/a,shop/x"}}}
        warned: [counts as not ready, the chosen cluster shop/x is not ready]
        refused: ["2027-01-09T22:00:00Z"]
  - case: a constraint holds only while its schedule is open
    settings: {<<: *planned, constraints: [{name: freeze, schedule: {type: time, startAt: "2027-01-07"}, targetSelector: {matchLabels: {region: us}}}]}
    steps:
      - {create: *two_edges, gives: {metadata: {annotations: {"@/clusters": "p/a,p/b"}}}}
      - {at: "2027-01-07T00:00:00Z", patch: {}}
      - {create: *two_edges, gives: {metadata: {annotations: {"@/clusters": "p/c,p/d"}}}}
  - case: load counts each other object once for each cluster that it names
    settings: &counting
      record: true
      intentFrom: {field: spec.intent}
      chosenFrom: {field: spec.on}
      loadFrom: [{apiVersion: batch/v1, kind: Job}, {apiVersion: batch/v1, kind: Job, namespace: shop}]
      targets: [{name: a, provider: p, priority: 90, capacity: 2, labels: {edge: "1"}}, {name: b, provider: p, priority: 3, labels: {edge: "1"}}, {name: c, provider: p, priority: 2, labels: {edge: "1"}}]
    steps:
      - {cluster: [&first {kind: Job, metadata: {name: first}, spec: {"on": [a, p/a, b, gone]}}, {kind: Job, spec: {"on": a}}], create: *two_edges, gives: {spec: {"on": "p/a,p/c"}}}
      - {cluster: [*first, {kind: Job, metadata: {name: second}, spec: {"on": p/a}}], create: *two_edges, gives: {spec: {"on": "p/b,p/c"}}}
      - {patch: {spec: {"on": "a,b"}}, refused: [p/a is full (2 of 2)]}
  - case: settings that count or choose nothing
    settings: {allowReassignment: true, chosenFrom: {namespaceLabel: cluster}, loadFrom: [{apiVersion: v1, kind: Pod}]}
    faults: ["allowReassignment: needs record", "loadFrom: counts what", "loadFrom: can do nothing"]
  - case: reassign forgets the earlier choice
    settings: {<<: *planned, allowReassignment: true}
    steps:
      - {at: "2027-01-09T22:00:00Z", create: {kind: Job, spec: {intent: {anyOf: *edges}}}, gives: {metadata: {annotations: {"@/clusters": p/d}}}}
      - {at: "2027-01-12T00:00:00Z", patch: {metadata: {annotations: {"@/reassign": "true"}}}, gives: {metadata: {annotations: {"@/clusters": p/a, "@/reassign": null}}}}
  - case: written fields are put back with no read, and follow a new choice
    settings: *delivering
    steps:
      - {cluster: *members, create: *set, gives: *filled, because: ["follow from shop/a, shop/b"]}
      - {cluster: down, put: *set, gives: *filled}
      - {patch: {spec: {generators: [{elements: [{cluster: elsewhere}]}]}}, gives: *filled}
      - {patch: {spec: {generators: []}}, refused: ["spec.generators has no item 0"]}
      - {unseen: {metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}, patch: {spec: {generators: [{}]}}, gives: *filled}
      - {cluster: *members, create: {<<: *set, metadata: {annotations: {"@/clusters": "b, shop/a, b"}}}, gives: {spec: {generators: [{elements: [{cluster: b, at: shop/us/shop, weight: 1}, {cluster: a, at: shop/eu/shop, weight: 1}]}]}}}
      - {create: {kind: Job, spec: {intent: {allOf: [{clusterProvider: shop, cluster: a}]}}}, refused: ["spec.generators has no item 0"]}
      - {create: {kind: Job, spec: {generators: [{elements: [own]}]}}}
      - {patch: {metadata: {annotations: {"@/clusters": bare}}}, refused: ['needs the label "region" of the chosen cluster shop/bare']}
  - case: an object from before an entry was added or changed gets it on its next write
    settings: {<<: *delivering, writeTo: []}
    steps:
      - {cluster: *members, create: *set, gives: {spec: {generators: [{}]}}}
      - {cluster: down, settings: *delivering, patch: {}, warned: [stay as they are stored]}
      - {cluster: *members, patch: {}, gives: *filled}
      - {settings: {<<: *delivering, writeTo: [{<<: *elements, each: {cluster: "x-{name}"}}]}, patch: {}, gives: {spec: {generators: [{elements: [{cluster: x-a}, {cluster: x-b}]}]}}}
  - case: what replaces a placeholder stays text, and is not replaced again
    settings:
      record: true
      targets: [{name: '{provider}"\', provider: "007", labels: {count: 3, flag: true}}]
      writeTo:
        - {field: spec.texts, one: ["{name}", "{provider}", "{label:count}", "{label:flag}", "{{.name}} {{name}} {} {1} {name", '{"a":"{provider}"}', null, 1.5]}
        - {field: spec.keyed, one: {"{provider}": true}}
    steps:
      - create: {kind: Job, metadata: {annotations: {"@/clusters": '007/{provider}"\'}}}
        gives: {spec: {texts: ['{provider}"\', "007", "3", "true", "{{.name}} {{name}} {} {1} {name", '{"a":"007"}', null, 1.5], keyed: {"007": true}}}
  - case: one takes exactly one cluster
    settings: {<<: *delivering, writeTo: [{field: spec.secret, one: "{name}-kubeconfig"}]}
    steps:
      - {cluster: *members, create: *set, refused: ["spec.secret takes one cluster, but 2 are chosen: shop/a, shop/b"]}
      - {create: {kind: Job, metadata: {annotations: {"@/clusters": a}}}, gives: {spec: {secret: a-kubeconfig}}}
  - case: a choice from before the policy is checked before it is delivered
    settings: &delivering
      targets: [{name: paris, provider: p}, {name: vault, provider: p, restricted: true}]
      record: true
      writeTo: [{field: spec.to, one: "{name}"}]
    steps:
      - {unseen: {apiVersion: batch/v1, kind: Job, metadata: {name: web, annotations: {"@/clusters": p/vault}}, spec: {to: paris}}, patch: {}, warned: [vault is restricted]}
  - case: a field that cannot be written cannot be set by hand either
    settings: {<<: *delivering, writeTo: [{field: spec.to, one: "{name}"}, {field: spec.url, one: "{label:url}"}]}
    steps:
      - unseen: {apiVersion: batch/v1, kind: Job, metadata: {name: web, annotations: {"@/clusters": p/paris}}, spec: {a: b}}
        patch: {spec: {to: vault}}
        warned: [stay as they are stored]
        gives: {spec: {to: null}}
  - case: an older object with no chosen cluster is judged when its destination changes
    settings: {targets: *fleet, chosenFrom: {field: spec.to.name}, constraints: [{name: named, requireChosen: true}]}
    steps:
      - {unseen: {apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {to: {server: oslo}}}, patch: {spec: {revision: b}}}
      - {patch: {spec: {to: {server: lima}}}, refused: [requires a chosen cluster]}
  - case: the faults of writeTo
    settings:
      targets: *fleet
      intentFrom: {field: spec.intent}
      writeTo:
        - {field: spec.a, each: {deep: ["{Name}", "{label:}"]}}
        - {field: spec.a.b, one: {name: null}}
        - {field: spec.intent.anyOf, each: a, one: b}
        - {field: metadata.name, one: a}
    faults: ['writeTo[0].each.deep[0]: "{Name}" is not one of', "writeTo[0].each.deep[1]: the label", "writeTo[1].field: overlaps field spec.a", 'writeTo[1].one: is a map; quote it', "writeTo[2].field: overlaps field spec.intent", "writeTo[2]: needs exactly one", "writeTo[3].field: would overwrite", "writeTo: needs record"]
  - case: a constraint that sees no chosen cluster warns, or with requireChosen refuses
    settings: &guard
      targets: *fleet
      intentFrom: {field: spec.intent}
      chosenFrom: {field: spec.name}
      constraints: [&eu_only {name: eu, namespaceSelector: {matchLabels: {data: personal}}, targetSelector: {matchLabels: {region: eu}}}, {name: opens, allowRestricted: true}]
    steps:
      - {cluster: down, create: &by_server {kind: Job, spec: {server: lima}}}
      - {cluster: [{kind: Namespace, metadata: {name: shop, labels: {data: personal}}}], create: *by_server, warned: ['field spec.name names no cluster, so constraint "eu" cannot tell']}
      - {settings: {<<: *guard, constraints: [{<<: *eu_only, requireChosen: true}]}, patch: {metadata: {finalizers: [a]}}}
      - {create: *by_server, refused: ['constraint "eu" requires a chosen cluster, and field spec.name names none']}
      - {create: *anywhere, refused: [requires a chosen cluster]}
      - {create: {kind: Job, spec: {name: oslo}}}
      - {patch: {spec: {name: null, server: lima}}, refused: [requires a chosen cluster]}
      - {cluster: down, create: *by_server, refused: [cannot read Namespace]}
  - case: a Karmada cluster's region is a label, and the preset is the provider of last resort
    settings:
      record: true
      intentFrom: {field: spec.intent}
      targetsFrom: {preset: karmada, selector: {matchExpressions: [{key: region, operator: In, values: [eu, us]}]}}
      writeTo: [{field: spec.on, each: "{provider}/{name} {label:region}"}]
    steps:
      - cluster:
          - &member {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: a, namespace: null}, spec: {region: eu}, status: {conditions: [{type: Ready, status: "True"}]}}
          - {<<: *member, metadata: {name: b, namespace: null, labels: {region: us}}}
          - {<<: *member, metadata: {name: c, namespace: null, labels: {gpu: "1"}}, spec: {region: us, provider: aws}}
          - {<<: *member, metadata: {name: d, namespace: null}, spec: {region: ap}}
        create: {kind: Job, spec: {intent: {allOf: [{clusterProvider: karmada, clusterLabel: region}, {clusterProvider: aws, clusterLabel: gpu}]}}}
        gives: {spec: {"on": [aws/c us, karmada/a eu, karmada/b us]}}
