# The format is described in tests/tables/case.rs. `@/` is short for `wherewhen.policy/`.
anchors:
  - &fast {rules: [{name: fast, loadAffinity: [{nodeSelector: {matchLabels: {disk: nvme}}}]}]}
  - &nvme {key: disk, operator: In, values: [nvme]}
  - &north {key: zone, operator: In, values: [north]}
  - &south {key: zone, operator: In, values: [south]}
  - &spinning {nodeSelector: {disk: hdd}}
  - &agent {kind: DaemonSet, spec: {template: {spec: {}}}}
  - &application {apiVersion: oadp.openshift.io/v1alpha1, kind: DataProtectionApplication}
  - &backup
    velero:
      namespace: shop
      nodeAgent:
        podConfig: {nodeSelector: {os: linux}}
        loadConcurrency: {globalConfig: 3}
      dataMover: {tolerations: [{key: backup, operator: Exists}]}
      repositoryMaintenance:
        global: {podResources: {cpuRequest: 2, memoryLimit: 1Gi}}
        kopia: {loadAffinity: [{nodeSelector: {matchLabels: {zone: south}}}]}
        blog-s3-kopia: {loadAffinity: [{nodeSelector: {matchLabels: {zone: north}}}]}
  - &config_map {kind: ConfigMap, metadata: {labels: {"@/velero-config": node-agent}}}
  - &office [{name: office, timeZone: UTC, windows: [{type: cron, cronExpression: "0 7 * * *", duration: 12h}]}]
  - &by_day {name: by-day, schedule: {calendar: office}, nodeSelector: {buy: on-demand}}
  - &by_night {name: by-night, schedule: {calendar: office, outside: true}, nodeSelector: {buy: spot}}
  - &day_and_night {calendars: *office, rules: [*by_day, *by_night]}
  - &rolling {calendars: *office, rules: [{<<: *by_night, running: rollout}]}
  - &runners {kind: Deployment, spec: {template: {metadata: {labels: {app: ci}}, spec: {hostname: ci}}}}
  - &at_night {metadata: {annotations: {"@/affinity-due": "2027-01-07T07:00:00Z"}}, spec: {template: {metadata: {annotations: {"@/affinity-rules": by-night}}}}}
  - &unstamped {metadata: {annotations: null}, spec: {template: {metadata: {annotations: null}}}}
  - &lending {name: lend, schedule: {calendar: office, outside: true}, tolerations: [&gpu {key: gpu, operator: Exists}]}
cases:
  - case: a term that implies the rule stays, and one that cannot hold goes
    settings: *fast
    steps:
      - create:
          kind: Pod
          spec: {affinity: {podAffinity: {kept: 1}, nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
            {matchExpressions: [*nvme, *north]}, {matchExpressions: [{key: disk, operator: DoesNotExist}]}, {}, {matchExpressions: [*south], future: 1}, {matchExpressions: [*north]}]}}}}
        because: [fast, disk=nvme]
        gives:
          spec: {affinity: {podAffinity: {kept: 1}, nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
            {matchExpressions: [*nvme, *north]}, {matchExpressions: [*south, *nvme], future: 1}]}}}}
  - case: a contradiction between two rules names both
    settings: {rules: [{name: one, nodeSelector: {disk: hdd}}, {name: two, loadAffinity: [{nodeSelector: {matchExpressions: [*nvme]}}]}]}
    steps: [{create: {kind: Pod, spec: {}}, refused: ['rule "one" requires "disk=hdd"', 'rule "two" requires "disk=nvme"']}]
  - case: a pod that no rule reaches is never refused
    settings: {rules: [{name: r, namespaces: [other], nodeSelector: {a: b}}, {name: s, selector: {matchLabels: {tier: db}}, nodeSelector: {a: b}}]}
    steps: [{create: {kind: Pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}}}}]
  - case: templates are checked when they change, by their own labels
    settings: {rules: [{name: r, selector: {matchLabels: {tier: db}}, nodeSelector: {disk: nvme}}]}
    steps:
      - create: {kind: StatefulSet, metadata: {labels: {tier: db}}, spec: {template: {spec: *spinning}}}
      - {patch: &as_db {spec: {template: {metadata: {labels: {tier: db}}}}}, refused: [disk=hdd]}
      - {unseen: *as_db, patch: {spec: {replicas: 5}}}
      - {create: {kind: ReplicationController, spec: {template: &bad {metadata: {labels: {tier: db}}, spec: *spinning}}}, refused: [disk=hdd]}
      - {create: {kind: ReplicaSet, spec: {template: *bad}}, refused: [disk=hdd]}
      - create: {apiVersion: other.example/v1, kind: Deployment, spec: {template: *bad}}
  - case: an exemption needs the right sender
    settings: *fast
    steps:
      - create: &owned {kind: Pod, metadata: {ownerReferences: [{kind: DaemonSet, controller: true}]}, spec: *spinning}
        request: {userInfo: {username: "system:kube-controller-manager"}}
      - {create: *owned, request: {userInfo: {username: null}}}
      - {create: *owned, request: &kubelet {userInfo: {username: "system:node:a", groups: ["system:nodes"]}}, refused: [fast]}
      - {create: {kind: Pod, spec: *spinning}, request: *kubelet, refused: [fast]}
  - case: the Namespace is read only when a rule needs it
    settings: {rules: [{name: r, selector: {matchLabels: {a: b}}, namespaceSelector: {matchLabels: {env: prod}}, nodeSelector: {pool: prod}}]}
    steps:
      - {cluster: down, create: {kind: Pod, spec: {}}}
      - {cluster: [], create: &labelled {kind: Pod, metadata: {labels: {a: b}}, spec: {}}, refused: [Namespace, shop]}
      - {cluster: [{kind: Namespace, metadata: {name: shop, labels: {env: prod}}}], create: *labelled, gives: {spec: {nodeSelector: {pool: prod}}}}
      - settings: {onError: admit, rules: [{name: a, nodeSelector: {a: b}}, {name: r, namespaceSelector: {matchLabels: {env: prod}}}]}
        cluster: down
        create: *labelled
        warned: [cannot read Namespace]
  - case: verify says what is missing
    settings: {<<: *fast, mode: verify}
    steps: [{create: {kind: Pod, spec: {}}, refused: [spec.affinity, fast]}]
  - case: verify only warns while its Lease is held
    settings: {<<: *fast, mode: verify, pausedBy: {namespace: ops, name: upgrade}}
    steps:
      - {create: &unplaced {kind: Pod, spec: {}}, refused: [fast]}
      - cluster: [{<<: &lease {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: ops, name: upgrade}}, spec: {renewTime: "2020-01-01T00:00:00.123456Z", leaseDurationSeconds: 2000000000}}]
        create: *unplaced
        warned: ["paused until 2083-05-18T03:33:20Z"]
      - {cluster: [{<<: *lease, spec: {renewTime: "2020-01-01T00:00:00.123456Z", leaseDurationSeconds: 60}}], create: *unplaced, refused: [fast]}
      - {cluster: down, create: *unplaced, refused: [fast]}
  - case: only verify can be paused
    settings: {pausedBy: {namespace: ops, name: upgrade}}
    faults: ["pausedBy: needs mode: verify"]
  - case: a toleration is recognised however it is spelled
    settings: {rules: [{name: r, tolerations: [{key: gpu, operator: Equal, value: ""}]}]}
    steps: [{create: {kind: Pod, spec: {tolerations: [{key: gpu}]}}}]
  - case: the stored form of a baseline, version 1
    settings: {rules: [{name: r, nodeSelector: {os: linux}, loadAffinity: [{nodeSelector: {matchExpressions: [*nvme]}}], tolerations: [{operator: Exists}]}]}
    steps:
      - create: *agent
        gives:
          metadata:
            annotations:
              "@/affinity-baseline": "{\"v\":1,\"fields\":{\
                \"affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms\":\
                {\"wrote\":{\"parts\":[{\"key\":\"disk\",\"operator\":\"In\",\"values\":[\"nvme\"]}],\"terms\":[{\"add\":[0]}]}},\
                \"nodeSelector.os\":{\"wrote\":\"linux\"},\"tolerations\":{\"wrote\":[{\"operator\":\"Exists\"}]}},\
                \"created\":[\"affinity\",\"affinity.nodeAffinity\",\"affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution\",\"nodeSelector\"]}"
      - {settings: {}, patch: {}, gives: {metadata: {annotations: null}, spec: {template: {spec: {}}}}}
  - case: the owner's edits to a narrowed DaemonSet outlive the rule
    settings: *fast
    steps:
      - {create: *agent, gives: {kind: DaemonSet}}
      - patch: {spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
          {matchExpressions: [*nvme, *north]}, {matchExpressions: [*south]}]}}}}}}}
        gives: {kind: DaemonSet}
      - settings: {}
        patch: {metadata: {annotations: {"@/affinity-baseline": "garbage"}}}
        gives: {spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
          {matchExpressions: [*north]}, {matchExpressions: [*south]}]}}}}}}}
  - case: an owner who leaves only our requirement asks for nothing
    settings: *fast
    steps:
      - create: {kind: DaemonSet, spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*north]}]}}}}}}}
        gives: {kind: DaemonSet}
      - patch: &only_ours {spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*nvme]}]}}}}}}}
        gives: *only_ours
      - {settings: {}, patch: {}, gives: {spec: {template: {spec: {affinity: {nodeAffinity: {}}}}}}}
  - case: a forged record reaches no other field
    steps:
      - create:
          kind: DaemonSet
          metadata: {annotations: {"@/affinity-baseline": '{"v":1,"fields":{"hostPID":{"was":true},"spec.template.spec.hostPID":{"was":true}}}'}}
          spec: {template: {spec: {}}}
        gives: {metadata: {annotations: null}, spec: {template: {spec: {}}}}
  - case: a DataProtectionApplication's entries get the labels, and lose them again
    steps:
      - create: {<<: *application, spec: {configuration: {nodeAgent: {enable: true, podConfig: {nodeSelector: {os: linux}}, loadAffinity: [{}, {nodeSelector: {matchLabels: {os: linux}}}]}}}}
        warned: [data movers use only one, OADP refuses]
        gives: {spec: {configuration: {nodeAgent: {loadAffinity: [&linux {nodeSelector: {matchLabels: {os: linux}}}, *linux]}}}}
      - {patch: &no_labels {spec: {configuration: {nodeAgent: {podConfig: null}}}}, refused: ["nodeAgent.loadAffinity[0]: has no requirement"]}
      - create: {<<: *application, spec: {configuration: {nodeAgent: {podConfig: {nodeSelector: {os: linux}}}}}}
        gives: {spec: {configuration: {nodeAgent: {loadAffinity: [*linux]}}}}
      - patch: {spec: {configuration: {nodeAgent: {loadAffinity: [{nodeSelector: {matchLabels: {os: linux, disk: nvme}}}]}}}}
        gives: {kind: DataProtectionApplication}
      - {patch: *no_labels, gives: {metadata: {annotations: null}, spec: {configuration: {nodeAgent: {loadAffinity: [{nodeSelector: {matchLabels: {disk: nvme}}}]}}}}}
  - case: a DataProtectionApplication's faults come all at once
    steps:
      - create:
          <<: *application
          spec:
            configuration:
              velero: {podConfig: {nodeSelector: {a: b}}, loadAffinity: [{nodeSelector: {matchExpressions: [{key: a, operator: Near}]}}]}
              nodeAgent: {loadConcurrency: {globalConfig: 0}}
              repositoryMaintenance: {s3: {podResources: {cpuRequest: 2, cpuLimit: 1500m, memoryLimit: lots}}}
        refused: [velero.loadAffinity, Near, globalConfig, 2 is above cpuLimit, '"lots" is not a quantity']
  - case: Velero's pods
    settings: *backup
    steps:
      - {create: {kind: Pod, metadata: &mover {labels: {velero.io/data-download: d}}, spec: {}}, gives: {spec: {nodeSelector: {os: linux}, affinity: null, tolerations: [{key: backup, operator: Exists}]}}}
      - create: {kind: Pod, metadata: *mover, spec: {nodeSelector: {kubernetes.io/hostname: a}}}
      - create: {kind: Pod, metadata: {labels: {velero.io/repo-name: r}}, spec: {containers: [{args: [--repo-name=blog, --repo-type=kopia, --backup-storage-location=s3], resources: {limits: {cpu: "1"}}}]}}
        gives:
          spec:
            affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*north]}]}}}
            containers: [{args: [--repo-name=blog, --repo-type=kopia, --backup-storage-location=s3], resources: {requests: {cpu: "2"}, limits: {cpu: "2", memory: 1Gi}}}]
  - case: the node agent's ConfigMap keeps its key and its other members
    settings: *backup
    steps:
      - create: {<<: *config_map, data: {own.json: "\uFEFF{\"podResources\": {\"x\": 1.0}}\r\n"}}
        gives: {data: {own.json: '{"podResources":{"x": 1.0},"loadAffinity":[{"nodeSelector":{"matchLabels":{"os":"linux"}}}],"loadConcurrency":{"globalConfig":3}}'}}
      - {create: {<<: *config_map, data: {a: "{}", b: "{}"}}, refused: [exactly one data key]}
      - {create: {<<: *config_map, data: {a: "not: json"}}, refused: [JSON object]}
      - create: {kind: ConfigMap, data: {a: "{}"}}
  - case: faults in rules
    settings:
      mode: check
      rules:
        - {name: a, namespaces: [Shop], nodeSelector: {"bad key": x, version: 1.5}}
        - {name: a, loadAffinity: [{nodeSelector: {matchExpressions: [{key: k, operator: Gt, values: [-1]}, {key: k, operator: Exists, values: [x]}]}}]}
        - {nodeSelector: {disk: hdd}, loadAffinity: [{nodeSelector: {matchExpressions: [*nvme]}}]}
        - {name: d, preferred: [{weight: 101, nodeSelector: {}}], tolerations: [{value: x, effect: NoShedule}], selector: {matchExpressions: [{key: k, operator: Gt, values: [1]}]}}
    faults:
      - 'mode: "check" is not one of mutate, verify'
      - 'rules[0].namespaces[0]: "Shop" is not valid'
      - rules[0].nodeSelector.bad key
      - 'rules[0].nodeSelector.version: is a fraction; quote it'
      - "rules[1].name: is not unique"
      - "matchExpressions[0].values[0]: a bound must be a non-negative integer"
      - "matchExpressions[1].values: Exists takes no values"
      - "rules[2].name: is required"
      - 'rules[2].loadAffinity: no node could satisfy this: it would need "disk=hdd" and "disk=nvme"'
      - "rules[3].preferred[0].weight: must be a whole number from 1 to 100"
      - "rules[3].preferred[0]: has no requirement"
      - 'did you mean "NoSchedule"?'
      - "rules[3].tolerations[0].key: is required"
      - rules[3].selector.matchExpressions[0].operator
  - case: faults in the velero setting
    settings: {velero: {nodeAgent: {podConfig: {nodeSelector: {disk: hdd}}}, dataMover: {loadAffinity: [{nodeSelector: {matchExpressions: [*nvme]}}]}, nodeagents: {}}}
    faults: ["velero.namespace: is required", "velero.dataMover.loadAffinity: leaves data movers no node", 'did you mean "nodeAgent"?']
  - case: the stored form of a named install's record
    settings: {instance: pools, rules: [{name: pool, nodeSelector: {pool: a}}]}
    steps:
      - create: *agent
        gives:
          metadata:
            annotations:
              "@/affinity-baseline.pools": '{"v":1,"fields":{"nodeSelector.pool":{"wrote":"a"}},"created":["nodeSelector"],"rules":[{"name":"pool","nodeSelector":{"pool":"a"}}]}'
  - case: what two installs both ask for stays when the one that wrote it lets go
    settings: [&pools {instance: pools, rules: [&pool {name: pool, nodeSelector: {pool: a}}]}, {rules: [*pool]}]
    steps:
      - {create: *agent, gives: &in_pool {spec: {template: {spec: {nodeSelector: {pool: a}}}}}}
      - {settings: [*pools, {}], patch: {}, gives: *in_pool}
      - {settings: [{rules: [{name: other, nodeSelector: {pool: b}}]}, *pools], patch: {}, refused: [pool=b, the install "pools", affinity-baseline.pools]}
      - {settings: [{instance: pools}, {}], patch: {}, gives: {metadata: {annotations: null}, spec: {template: {spec: {}}}}}
  - case: a DaemonSet that loses the labels of the objectSelector is restored
    settings: {objectSelector: {matchLabels: {placed: "yes"}}, rules: [*pool]}
    steps:
      - {create: {<<: *agent, metadata: {labels: {placed: "yes"}}}, gives: *in_pool}
      - {patch: {metadata: {labels: null}}, gives: {metadata: {annotations: null}, spec: {template: {spec: {}}}}}
  - case: a DaemonSet's controller is named, and so is a rollback
    settings: {rules: [*pool]}
    steps:
      - {create: {<<: *agent, metadata: {ownerReferences: [{kind: Installation, name: cni, controller: true}]}}, warned: [Installation], gives: *in_pool}
      - {create: *agent, gives: *in_pool}
      - {patch: {metadata: {managedFields: [{manager: kubectl, operation: Update}]}, spec: {template: {spec: *spinning}}}, warned: [this rollback], gives: *in_pool}
  - case: a reserved taint is tolerated only as far as a rule grants
    settings:
      reservedTaints: [dedicated]
      rules: [{name: a, namespaces: [shop], tolerations: [&granted {key: dedicated, value: a, effect: NoExecute, tolerationSeconds: 60}]}]
    steps:
      - {create: {kind: Pod, spec: {tolerations: [{<<: *granted, tolerationSeconds: 5}]}}, gives: {spec: {tolerations: [{<<: *granted, tolerationSeconds: 5}, *granted]}}}
      - {create: {kind: Pod, spec: {tolerations: [{<<: *granted, tolerationSeconds: 61}]}}, refused: &reserved ['"dedicated" is reserved']}
      - {create: {kind: Pod, spec: {tolerations: [{<<: *granted, value: b}]}}, refused: *reserved}
      - {create: {kind: Pod, spec: {tolerations: [{<<: *granted, effect: ""}]}}, refused: *reserved}
      - {create: {kind: Pod, spec: {tolerations: [{key: dedicated, operator: Exists, effect: NoExecute, tolerationSeconds: 1}]}}, refused: *reserved}
      - {create: {kind: Job, metadata: {namespace: other}, spec: {template: {spec: &anywhere {tolerations: [{operator: Exists, effect: NoSchedule}]}}}}, refused: [Name the keys]}
      - {create: {kind: DaemonSet, spec: {template: {spec: *anywhere}}}, refused: *reserved}
  - case: a stored pod cannot add a reserved toleration, and keeps one that it has
    steps:
      - create: {kind: Pod, spec: {tolerations: [&had {key: dedicated, value: a}]}}
      - {settings: {reservedTaints: [dedicated]}, patch: {metadata: {labels: {edited: "yes"}}}}
      - patch: {spec: {tolerations: [*had, {key: other}]}}
      - {patch: {spec: {tolerations: [*had, {key: other}, {key: dedicated, value: b}]}}, refused: *reserved}
  - case: a rule's toleration replaces the API server's default, and not the owner's own
    settings: {rules: [{name: r, tolerations: [&patient {key: node.kubernetes.io/not-ready, operator: Exists}]}]}
    steps:
      - create: {kind: Pod, spec: {tolerations: [&default {<<: *patient, effect: NoExecute, tolerationSeconds: 300}, &unreachable {<<: *default, key: node.kubernetes.io/unreachable}]}}
        gives: {spec: {tolerations: [*unreachable, *patient]}}
      - {create: {kind: Pod, spec: {tolerations: [&own {<<: *default, tolerationSeconds: 45}]}}, gives: {spec: {tolerations: [*own, *patient]}}}
  - case: a storage class has its own nodes, and the owner's other members stay
    settings:
      velero:
        namespace: shop
        nodeAgent:
          loadAffinity: [&general {nodeSelector: {matchLabels: {zone: north}}}, &local {storageClass: local, nodeSelector: {matchLabels: {zone: south}}}]
          loadConcurrency: {globalConfig: 2}
    steps:
      - create: {<<: *config_map, data: {c: '{"loadAffinity":[{"storageClass":"nfs"},{"storageClass":"local"},{}],"loadConcurrency":{"prepareQueueLength":5}}'}}
        gives:
          data:
            c: "{\"loadAffinity\":[{\"nodeSelector\":{\"matchLabels\":{\"zone\":\"north\"}}},{\"nodeSelector\":{\"matchLabels\":{\"zone\":\"south\"}},\"storageClass\":\"local\"},\
              {\"storageClass\":\"nfs\"}],\"loadConcurrency\":{\"prepareQueueLength\":5,\"globalConfig\":2}}"
      - create: {kind: Pod, metadata: &mover {labels: {velero.io/data-upload: u}}, spec: {}}
        gives: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*north]}]}}}}}
      - create: {kind: Pod, metadata: *mover, spec: {nodeSelector: {zone: south}}}
      - create: {kind: Pod, metadata: {labels: {name: node-agent}}, spec: {}}
        gives: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*north]}, {matchExpressions: [*south]}]}}}}}
  - case: Windows' agent and movers are not held to the Linux agent's nodes
    settings: {velero: {namespace: shop, nodeAgent: {podConfig: {nodeSelector: {kubernetes.io/os: linux}}}}}
    steps:
      - create: {kind: DaemonSet, spec: {template: {metadata: {labels: {name: node-agent-windows, role: node-agent}}, spec: {}}}}
      - create: {kind: Pod, metadata: *mover, spec: {nodeSelector: {kubernetes.io/os: windows}}}
  - case: each entry of a DataProtectionApplication must be possible
    steps:
      - create: {<<: *application, spec: {configuration: {nodeAgent: {loadAffinity: [*general, {nodeSelector: {matchExpressions: [*north, *south]}}]}}}}
        refused: [nodeAgent.loadAffinity, one of these entries, zone=south]
  - case: two installs keep one record on a DataProtectionApplication
    settings: [{instance: b}, {}]
    steps:
      - create: {<<: *application, spec: {configuration: {nodeAgent: {podConfig: {nodeSelector: {os: linux}}}}}}
        gives: {metadata: {annotations: {"@/affinity-baseline": null}}}
      - {patch: {spec: {configuration: {nodeAgent: {podConfig: null}}}}, gives: {metadata: {annotations: null}, spec: {configuration: {nodeAgent: {}}}}}
  - case: a new pod gets the rules in force, and nobody can opt out
    settings: *day_and_night
    steps:
      - {at: "2027-01-06T18:59:59Z", create: {kind: Pod, spec: {}}, gives: {spec: {nodeSelector: {buy: on-demand}}}}
      - {at: "2027-01-06T19:00:00Z", create: {kind: Pod, metadata: {annotations: {"@/suspend-until": "2099-01-01T00:00:00Z"}}, spec: {}}, gives: {spec: {nodeSelector: {buy: spot}}}}
      - {create: {kind: DaemonSet, spec: {template: {spec: {nodeSelector: {buy: reserved}}}}}}
  - case: the faults of timed rules
    settings: {defaultTimeZone: Mars, rules: [{name: a, running: rollout}, {name: b, running: drain, schedule: {calendar: none}}, {name: c, schedule: {type: cron, cronExpression: "@daily", action: apply}}]}
    faults: [defaultTimeZone, "rules[0].running: rollout needs a schedule", "rules[1].running", "rules[1].schedule.calendar", "rules[2].schedule.action"]
  - case: a template is checked against each rule that will still open, with those that always hold
    settings:
      calendars: *office
      rules:
        - {name: always, loadAffinity: [{nodeSelector: {matchLabels: {buy: on-demand}}}, {nodeSelector: {matchLabels: {disk: ssd}}}]}
        - *by_night
        - {name: past, schedule: {type: time, startAt: "2020-01-01", finishAt: "2020-01-02"}, nodeSelector: {disk: none}}
    steps:
      - {create: {kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {nodeSelector: {disk: ssd}}}}}}}}
      - {create: {kind: Job, spec: {template: {spec: {nodeSelector: {disk: hdd}}}}}, refused: ['from 2027-01-06T19:00:00Z, when rule "by-night" opens', 'rule "always" requires', disk=hdd]}
      - {create: {kind: Pod, spec: {nodeSelector: {disk: hdd, buy: on-demand}}}}
  - case: a timed toleration lends a pool for the night
    settings: {calendars: *office, reservedTaints: [gpu], rules: [*lending]}
    steps:
      - {create: {kind: Pod, spec: {tolerations: [*gpu]}}, refused: [reserved]}
      - {at: "2027-01-06T20:00:00Z", create: {kind: Pod, spec: {}}, gives: {spec: {tolerations: [*gpu]}}}
      - {at: "2027-01-07T12:00:00Z", patch: {metadata: {labels: {a: b}}}}
      - {at: "2027-01-07T20:00:00Z", create: {kind: DaemonSet, spec: {template: {spec: {tolerations: [*gpu]}}}}, refused: [reserved]}
      - {create: &borrower {kind: Deployment, spec: {template: {spec: {tolerations: [*gpu]}}}}, refused: ['from 2027-01-08T07:00:00Z, when rule "lend" closes']}
      - {settings: {calendars: *office, reservedTaints: [gpu], rules: [*lending, {<<: *lending, name: lend-by-day, schedule: {calendar: office}}]}, create: *borrower}
  - case: a pool that two rules lend in turn is still only lent
    settings:
      reservedTaints: [gpu]
      rules:
        - {name: night, schedule: {type: cron, cronExpression: "0 19 * * *", duration: 12h}, tolerations: [*gpu]}
        - {name: weekend, schedule: {type: cron, cronExpression: "0 0 * * SAT", duration: 48h}, tolerations: [*gpu]}
    steps:
      - {at: "2027-01-08T20:00:00Z", create: *borrower, refused: ['from 2027-01-11T07:00:00Z, when rule "night" closes']}
  - case: rollout marks the template at each edge, and at no other time
    settings: *rolling
    steps:
      - {create: *runners, gives: {metadata: {annotations: {"@/affinity-due": "2027-01-06T19:00:00Z"}}, spec: {template: {metadata: {annotations: null}}}}}
      - {at: "2027-01-06T18:59:59Z", patch: {}}
      - {at: "2027-01-06T19:00:00Z", patch: {}, gives: *at_night, because: ['under "by-night"; due again at 2027-01-07T07:00:00Z']}
      - {patch: {}}
      - {put: *runners, gives: *at_night}
      - {patch: {spec: {template: {metadata: {annotations: {"@/affinity-rules": forged}}}}}, gives: *at_night}
      - {settings: {}, patch: {}, gives: *unstamped}
      - {settings: *rolling, create: {<<: *runners, kind: StatefulSet}, gives: *at_night}
      - {create: {<<: *runners, kind: Job}}
      - {create: {<<: *runners, kind: DaemonSet}}
  - case: each install has its own rollout, with its rules' names sorted
    settings:
      - {calendars: *office, rules: [{<<: *by_night, name: z, running: rollout}, {<<: *by_night, name: kept}, {<<: *by_night, name: a, running: rollout}]}
      - {<<: *rolling, instance: other}
    steps:
      - {at: "2027-01-06T20:00:00Z", create: *runners, gives: {metadata: {annotations: {"@/affinity-due.other": "2027-01-07T07:00:00Z"}}, spec: {template: {metadata: {annotations: {"@/affinity-rules": "a,z", "@/affinity-rules.other": by-night}}}}}}
  - case: what a rollout would hurt or not move is skipped
    settings: *rolling
    steps:
      - {at: "2027-01-06T20:00:00Z", create: {kind: StatefulSet, spec: {updateStrategy: {type: OnDelete}, template: {spec: {}}}}, warned: [OnDelete]}
      - {create: {kind: Deployment, spec: {paused: true, template: {spec: {}}}}, warned: [paused]}
      - {patch: {spec: {paused: false}}, gives: *at_night}
      - {patch: {spec: {strategy: {type: Recreate}}}, warned: [Recreate], gives: {metadata: {annotations: null}, spec: {template: {metadata: {annotations: {"@/affinity-rules": by-night}}}}}}
      - {at: "2027-01-07T12:00:00Z", patch: {}, warned: [Recreate]}
      - {settings: {}, patch: {}}
      - {patch: {spec: {template: {spec: {hostname: new}}}}, gives: *unstamped}
  - case: a template from before the rule is not rolled into pods that would be refused
    steps:
      - {create: {kind: Deployment, spec: {template: {spec: {nodeSelector: {buy: on-demand}}}}}}
      - {at: "2027-01-06T20:00:00Z", settings: *rolling, patch: {}, warned: [new ones would be refused], gives: {metadata: {annotations: {"@/affinity-due": "2027-01-07T07:00:00Z"}}, spec: {template: {metadata: null}}}}
  - case: an outage neither blocks an edit nor causes a rollout
    settings: {calendars: *office, rules: [{<<: *by_night, running: rollout, namespaceSelector: {matchLabels: {use: ci}}}]}
    steps:
      - {at: "2027-01-06T20:00:00Z", cluster: [{kind: Namespace, metadata: {name: shop, labels: {use: ci}}}], create: *runners, gives: *at_night}
      - {cluster: down, put: *runners, warned: [cannot read Namespace], gives: {spec: {template: {metadata: {annotations: {"@/affinity-rules": by-night}}}}}}
  - case: verify passes what was right within 30 seconds
    settings: {<<: *day_and_night, mode: verify}
    steps:
      - {at: "2027-01-06T19:00:29Z", create: &day_pod {kind: Pod, spec: {nodeSelector: {buy: on-demand}}}}
      - {create: {kind: Pod, spec: {}}, refused: [verify, by-night]}
      - {at: "2027-01-06T19:00:30Z", create: *day_pod, refused: [by-night]}
      - {at: "2027-01-06T12:00:20Z", settings: {mode: verify, rules: [{name: brief, schedule: {type: time, startAt: "2027-01-06T12:00:05Z", finishAt: "2027-01-06T12:00:06Z"}, nodeSelector: {a: brief}}, {name: other, schedule: {type: time, startAt: "2027-01-06T12:00:05Z", finishAt: "2027-01-06T12:00:06Z", outside: true}, nodeSelector: {a: other}}]}, create: {kind: Pod, spec: {nodeSelector: {a: brief}}}}
      - {at: "2027-01-06T19:00:01Z", settings: {<<: *rolling, mode: verify}, create: {<<: *runners, metadata: {annotations: {"@/affinity-due": "2027-01-06T19:00:00Z"}}}}
  - case: an audit judges a pod at its creation, and a user cannot
    settings: *day_and_night
    steps:
      - {at: "2027-01-06T23:00:00Z", request: {userInfo: {username: ""}}, create: &old_pod {<<: *day_pod, metadata: {creationTimestamp: "2027-01-06T19:00:02Z"}}}
      - {create: *old_pod, refused: [by-night]}
      - {settings: {<<: *day_and_night, mode: verify}, request: {userInfo: {username: ""}}, create: *old_pod}
      - {at: "2027-01-07T12:00:00Z", request: {userInfo: {username: ""}}, create: {<<: *day_pod, metadata: {creationTimestamp: "2027-01-06T22:00:00Z"}}, refused: [by-night]}
  - case: a damaged record takes no term that holds nothing of ours
    settings: {}
    steps:
      - create: *agent
      - unseen:
          metadata:
            annotations:
              wherewhen.policy/affinity-baseline: '{"v":1,"fields":{"affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms":{"wrote":{"parts":[],"terms":[{"add":[1]}]}}}}'
        put:
          kind: DaemonSet
          spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: []}]}}}}}}
  - case: a StatefulSet that starts its pods in order gets no rollout, but for the morning after an earlier release's
    settings: *rolling
    steps:
      - {at: "2027-01-06T20:00:00Z", create: {kind: StatefulSet, spec: {podManagementPolicy: OrderedReady, template: {spec: {}}}}, warned: [OrderedReady]}
      - {unseen: {metadata: {annotations: {"@/affinity-due": "2027-01-07T07:00:00Z"}}, spec: {template: {metadata: {annotations: {"@/affinity-rules": by-night}}}}}, patch: {}}
      - {at: "2027-01-07T07:00:00Z", patch: {}, gives: {metadata: {annotations: null}, spec: {template: {metadata: {annotations: null}}}}}
      - {at: "2027-01-07T20:00:00Z", patch: {}, warned: [OrderedReady]}
  - case: a template is checked against the timed rules that are open at once
    settings:
      rules:
        - &not_north {name: not-north, schedule: {type: cron, cronExpression: "0 19 * * *", duration: 2h}, loadAffinity: [{nodeSelector: {matchExpressions: [{<<: *north, operator: NotIn}]}}]}
        - &not_south {name: not-south, schedule: {type: cron, cronExpression: "0 21 * * *", duration: 2h}, loadAffinity: [{nodeSelector: {matchExpressions: [{<<: *south, operator: NotIn}]}}]}
    steps:
      - create: &either_zone {kind: Job, spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{<<: *north, values: [north, south]}]}]}}}}}}}
      - settings: {rules: [*not_north, {<<: *not_south, schedule: {type: cron, cronExpression: "0 20 * * SUN", duration: 2h}}]}
        create: *either_zone
        refused: ['from 2027-01-10T20:00:00Z, when rule "not-south" opens']
  - case: a rollout that another timed rule blocks is due when that rule closes
    steps:
      - {create: {kind: Deployment, spec: {template: {spec: {nodeSelector: {zone: north}}}}}}
      - at: "2027-01-06T20:00:00Z"
        settings: {calendars: *office, rules: [{<<: *by_night, running: rollout}, *not_north]}
        patch: {}
        warned: [new ones would be refused]
        gives: {metadata: {annotations: {"@/affinity-due": "2027-01-06T21:00:00Z"}}, spec: {template: {metadata: null}}}
      - {at: "2027-01-06T21:00:00Z", patch: {}, gives: *at_night}
