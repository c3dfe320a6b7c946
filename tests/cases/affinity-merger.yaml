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
