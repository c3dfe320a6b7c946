# Written by `make generate`, from the policies' contracts.
builtInVersions:
  configmaps: v1
  cronjobs.batch: v1
  daemonsets.apps: v1
  deployments.apps: v1
  horizontalpodautoscalers.autoscaling: v2
  ingresses.networking.k8s.io: v1
  jobs.batch: v1
  limitranges: v1
  namespaces: v1
  nodes: v1
  persistentvolumeclaims: v1
  poddisruptionbudgets.policy: v1
  pods: v1
  replicasets.apps: v1
  replicationcontrollers: v1
  resourcequotas: v1
  serviceaccounts: v1
  services: v1
  statefulsets.apps: v1
groups:
  applications: argoproj.io
  autoscalingrunnersets: actions.github.com
  clusterqueues: kueue.x-k8s.io
  configmaps: ""
  cronjobs: batch
  daemonsets: apps
  dataprotectionapplications: oadp.openshift.io
  deployments: apps
  helmreleases: helm.toolkit.fluxcd.io
  horizontalpodautoscalers: autoscaling
  ingresses: networking.k8s.io
  jobs: batch
  kustomizations: kustomize.toolkit.fluxcd.io
  limitranges: ""
  namespaces: ""
  nodepools: karpenter.sh
  nodes: ""
  persistentvolumeclaims: ""
  poddisruptionbudgets: policy
  pods: ""
  replicasets: apps
  replicationcontrollers: ""
  resourcequotas: ""
  rollouts: argoproj.io
  scaledjobs: keda.sh
  scaledobjects: keda.sh
  serviceaccounts: ""
  services: ""
  statefulsets: apps
  tortoises: autoscaling.mercari.com
  verticalpodautoscalers: autoscaling.k8s.io
plurals:
  AnnotationScheduleRule: annotationschedulerules
  Application: applications
  AutoscalingRunnerSet: autoscalingrunnersets
  Cluster: clusters
  ClusterProfile: clusterprofiles
  ClusterQueue: clusterqueues
  ConfigMap: configmaps
  CronJob: cronjobs
  DaemonSet: daemonsets
  DataProtectionApplication: dataprotectionapplications
  Deployment: deployments
  HelmRelease: helmreleases
  HorizontalPodAutoscaler: horizontalpodautoscalers
  Ingress: ingresses
  Job: jobs
  Kustomization: kustomizations
  LandscaperDeployment: landscaperdeployments
  Lease: leases
  LimitRange: limitranges
  ManagedCluster: managedclusters
  Namespace: namespaces
  Node: nodes
  NodePool: nodepools
  PersistentVolumeClaim: persistentvolumeclaims
  Pod: pods
  PodDisruptionBudget: poddisruptionbudgets
  Prometheus: prometheuses
  ReplicaSet: replicasets
  ReplicationController: replicationcontrollers
  ResourceQuota: resourcequotas
  Rollout: rollouts
  ScaledJob: scaledjobs
  ScaledObject: scaledobjects
  ScheduledScaling: scheduledscalings
  Secret: secrets
  Service: services
  ServiceAccount: serviceaccounts
  ServiceTargetConfig: servicetargetconfigs
  StatefulSet: statefulsets
  TargetScheduling: targetschedulings
  Tortoise: tortoises
  VerticalPodAutoscaler: verticalpodautoscalers
policies:
- audit: true
  drained: []
  failurePolicy: Fail
  gate: null
  guard: null
  keepsRecords: false
  module: target-selector
  needs:
  - in: targets.*.maintenance
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: ""
    key: targetsFrom
    then:
      usesCalendars: true
    when: set
  - in: targetsFrom
    key: preset
    text: landscaper
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: landscaper-service.gardener.cloud/v1alpha1
        kind: ServiceTargetConfig
    when: is
  - in: targetsFrom
    key: preset
    text: ocm
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: cluster.open-cluster-management.io/v1
        kind: ManagedCluster
    when: is
  - in: targetsFrom
    key: preset
    text: karmada
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: cluster.karmada.io/v1alpha1
        kind: Cluster
    when: is
  - in: targetsFrom
    key: preset
    text: cluster-api
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: cluster.x-k8s.io/v1beta2
        kind: Cluster
    when: is
  - in: targetsFrom
    key: preset
    text: cluster-profile
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: multicluster.x-k8s.io/v1alpha1
        kind: ClusterProfile
    when: is
  - in: targetsFrom
    key: kind
    then:
      beside:
      - apiVersion
      - kind
      - namespace
      - name
      lists: true
    when: set
  - in: rules.*.schedule
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: ""
    key: rulesFrom
    then:
      usesCalendars: true
    when: set
  - in: rulesFrom
    key: kind
    then:
      beside:
      - apiVersion
      - kind
      - namespace
      - name
      holdsRules: true
      lists: true
    when: set
  - in: tenantFrom
    key: namespaceLabel
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: loadFrom.*
    key: kind
    then:
      beside:
      - apiVersion
      - kind
      - namespace
      - name
      lists: true
    when: set
  - in: ""
    key: mode
    text: verify
    then:
      onlyChecks: true
    when: is
  - in: ""
    key: pausedBy
    then:
      read:
        apiVersion: coordination.k8s.io/v1
        kind: Lease
    when: set
  needsOneOf:
  - targets
  - targetsFrom
  order: 10
  sent: {}
  teamHours: null
- audit: true
  drained: []
  failurePolicy: Fail
  gate: null
  guard: null
  keepsRecords: false
  module: placement-validator
  needs:
  - in: targets.*.maintenance
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: ""
    key: targetsFrom
    then:
      usesCalendars: true
    when: set
  - in: targetsFrom
    key: preset
    text: landscaper
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: landscaper-service.gardener.cloud/v1alpha1
        kind: ServiceTargetConfig
    when: is
  - in: targetsFrom
    key: preset
    text: ocm
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: cluster.open-cluster-management.io/v1
        kind: ManagedCluster
    when: is
  - in: targetsFrom
    key: preset
    text: karmada
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: cluster.karmada.io/v1alpha1
        kind: Cluster
    when: is
  - in: targetsFrom
    key: preset
    text: cluster-api
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: cluster.x-k8s.io/v1beta2
        kind: Cluster
    when: is
  - in: targetsFrom
    key: preset
    text: cluster-profile
    then:
      beside:
      - namespace
      lists: true
      read:
        apiVersion: multicluster.x-k8s.io/v1alpha1
        kind: ClusterProfile
    when: is
  - in: targetsFrom
    key: kind
    then:
      beside:
      - apiVersion
      - kind
      - namespace
      - name
      lists: true
    when: set
  - in: intentFrom
    key: namespaceLabel
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: chosenFrom
    key: namespaceLabel
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: ""
    key: record
    then:
      onlyChecks: true
    when: unset
  - in: constraints.*.namespaceSelector
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: constraints.*.namespaceSelector
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: constraints.*.schedule
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: loadFrom.*
    key: kind
    then:
      beside:
      - apiVersion
      - kind
      - namespace
      - name
      lists: true
    when: set
  needsOneOf: []
  order: 20
  sent: {}
  teamHours: null
- audit: true
  drained:
  - rules
  - reservedTaints
  - velero
  failurePolicy: Fail
  gate: null
  guard: null
  keepsRecords: true
  module: affinity-merger
  needs:
  - in: rules.*.namespaceSelector
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.namespaceSelector
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.schedule
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: rules.*
    key: running
    text: rollout
    then:
      stamps:
      - deployments.apps
      - statefulsets.apps
    when: is
  - in: ""
    key: reservedTaints
    then:
      sentUpdates: true
    when: set
  - in: ""
    key: velero
    then:
      companion:
        objectSelector:
          matchLabels:
            wherewhen.policy/velero-config: node-agent
        omits:
        - rules
        - reservedTaints
        resources:
        - configmaps
        suffix: velero-config
    when: set
  - in: ""
    key: mode
    text: verify
    then:
      onlyChecks: true
    when: is
  - in: ""
    key: pausedBy
    then:
      read:
        apiVersion: coordination.k8s.io/v1
        kind: Lease
    when: set
  needsOneOf: []
  order: 30
  sent:
    always:
    - pods
    - daemonsets.apps
    - deployments.apps
    - statefulsets.apps
    - replicasets.apps
    - replicationcontrollers
    - jobs.batch
    - cronjobs.batch
    - dataprotectionapplications.oadp.openshift.io
    onCreateOnly:
    - pods
    reach:
      alwaysChecked:
      - dataprotectionapplications.oadp.openshift.io
      everywhereWith:
      - reservedTaints
      - velero
      rules: rules
    withRecords:
    - daemonsets.apps
  teamHours: null
- audit: false
  drained:
  - rules
  - rulesFrom
  failurePolicy: Ignore
  gate: null
  guard:
    record: wherewhen.policy/annotations-baseline
    values:
    - annotations: true
  keepsRecords: true
  module: time-window-annotator
  needs:
  - in: rules.*.namespaceSelector
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.namespaceSelector
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.schedule
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: rules.*
    key: targetResources
    then:
      sentAsListed: true
    when: set
  - in: rules.*
    key: targetResources
    then:
      sent:
      - pods
      - deployments.apps
      - statefulsets.apps
      - daemonsets.apps
    when: unset
  - in: ""
    key: rulesFrom
    then:
      sent:
      - pods
      - deployments.apps
      - statefulsets.apps
      - daemonsets.apps
    when: set
  - in: ""
    key: rulesFrom
    then:
      usesCalendars: true
    when: set
  - in: rulesFrom
    key: kind
    then:
      beside:
      - apiVersion
      - kind
      - namespace
      - name
      holdsRules: true
      lists: true
    when: set
  - in: ""
    key: namespaceOverrides
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rulesFromNamespaces
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rulesFromNamespaces
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  needsOneOf: []
  order: 40
  sent:
    otherwise:
    - pods
    - deployments.apps
    - statefulsets.apps
    - daemonsets.apps
    reach:
      alwaysChecked: []
      everywhereWith: []
      rules: rules
  teamHours: null
- audit: false
  drained:
  - rules
  - rulesFrom
  - ownerHours
  failurePolicy: Ignore
  gate: null
  guard:
    record: wherewhen.policy/scaling-baseline
    values:
    - entry: "\"minReplicas\":"
      path: spec.minReplicas
      resource: horizontalpodautoscalers.autoscaling
    - entry: "\"maxReplicas\":"
      path: spec.maxReplicas
      resource: horizontalpodautoscalers.autoscaling
    - entry: "\"minReplicaCount\":"
      path: spec.minReplicaCount
      resource: scaledobjects.keda.sh
    - entry: "\"maxReplicaCount\":"
      path: spec.maxReplicaCount
      resource: scaledobjects.keda.sh
    - entry: "\"idleReplicaCount\":"
      path: spec.idleReplicaCount
      resource: scaledobjects.keda.sh
    - entry: "\"pausedReplicas\":"
      path: metadata.annotations["autoscaling.keda.sh/paused-replicas"]
      resource: scaledobjects.keda.sh
    - entry: "\"replicas\":"
      path: spec.replicas
      resource: deployments.apps
    - entry: "\"containers["
      path: spec.template.spec.containers[*].resources
      resource: deployments.apps
    - entry: "\"initContainers["
      path: spec.template.spec.initContainers[*].resources
      resource: deployments.apps
    - entry: "\"replicas\":"
      path: spec.replicas
      resource: statefulsets.apps
    - entry: "\"containers["
      path: spec.template.spec.containers[*].resources
      resource: statefulsets.apps
    - entry: "\"initContainers["
      path: spec.template.spec.initContainers[*].resources
      resource: statefulsets.apps
    - entry: "\"replicas\":"
      path: spec.replicas
      resource: rollouts.argoproj.io
    - entry: "\"suspend\":"
      path: spec.suspend
      resource: cronjobs.batch
    - entry: "\"minReplicas\":"
      path: metadata.annotations["autoscaling.mercari.com/scheduledscaling-min-replicas"]
      resource: tortoises.autoscaling.mercari.com
    - entry: "\"maxReplicas\":"
      path: spec.maxReplicas
      resource: tortoises.autoscaling.mercari.com
    - entry: "\"resourcePolicy["
      path: spec.resourcePolicy
      resource: tortoises.autoscaling.mercari.com
    - entry: "\"asleep\":"
      path: metadata.annotations["cnpg.io/hibernation"]
      resource: clusters.postgresql.cnpg.io
    - entry: "\"asleep\":"
      path: spec.runStrategy
      resource: virtualmachines.kubevirt.io
    - entry: "\"asleep\":"
      path: spec.running
      resource: virtualmachines.kubevirt.io
    - entry: "\"asleep\":"
      path: metadata.annotations["autoscaling.keda.sh/paused"]
      resource: scaledjobs.keda.sh
    - entry: "\"replicas\":"
      path: spec.replicas
      resource: prometheuses.monitoring.coreos.com
    - entry: "\"replicas\":"
      path: spec.numberOfInstances
      resource: postgresqls.acid.zalan.do
    - entry: "\"suspend\":"
      path: spec.suspend
      resource: cronworkflows.argoproj.io
    - entry: "\"asleep\":"
      path: spec.template.spec.nodeSelector["wherewhen.policy/asleep"]
      resource: daemonsets.apps
    - keys:
      - replicas
      - suspend
      - asleep.path
      list: kinds
  keepsRecords: true
  module: scheduled-scaler
  needs:
  - in: rules.*.namespaceSelector
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.namespaceSelector
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.schedule
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: rules.*
    key: targetRefs
    then:
      sent:
      - scaledobjects.keda.sh
      - deployments.apps
      - statefulsets.apps
      - rollouts.argoproj.io
      - cronjobs.batch
    when: unset
  - in: rules.*.targetRefs
    key: kind
    text: HorizontalPodAutoscaler
    then:
      sent:
      - horizontalpodautoscalers.autoscaling
    when: is
  - in: rules.*.targetRefs
    key: kind
    text: ScaledObject
    then:
      sent:
      - scaledobjects.keda.sh
    when: is
  - in: rules.*.targetRefs
    key: kind
    text: Deployment
    then:
      sent:
      - deployments.apps
    when: is
  - in: rules.*.targetRefs
    key: kind
    text: StatefulSet
    then:
      sent:
      - statefulsets.apps
    when: is
  - in: rules.*.targetRefs
    key: kind
    text: Rollout
    then:
      sent:
      - rollouts.argoproj.io
    when: is
  - in: rules.*.targetRefs
    key: kind
    text: CronJob
    then:
      sent:
      - cronjobs.batch
    when: is
  - in: rules.*.targetRefs
    key: kind
    text: Tortoise
    then:
      sent:
      - tortoises.autoscaling.mercari.com
    when: is
  - in: rules.*.targetRefs
    key: tortoiseName
    then:
      sent:
      - tortoises.autoscaling.mercari.com
      - horizontalpodautoscalers.autoscaling
    when: set
  - in: rules.*.targetRefs
    key: tortoiseName
    then:
      read:
        apiVersion: autoscaling.mercari.com/v1beta3
        kind: Tortoise
    when: set
  - in: rules.*.strategy
    key: static
    then:
      ifSent:
      - horizontalpodautoscalers.autoscaling
      - scaledobjects.keda.sh
      isWatched: true
      read:
        apiVersion: apps/v1
        kind: Deployment
    when: unset
  - in: rules.*.strategy
    key: static
    then:
      ifSent:
      - horizontalpodautoscalers.autoscaling
      - scaledobjects.keda.sh
      isWatched: true
      read:
        apiVersion: apps/v1
        kind: StatefulSet
    when: unset
  - in: rules.*.strategy
    key: static
    then:
      ifSent:
      - rollouts.argoproj.io
      read:
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
    when: unset
  - in: ""
    key: rulesFrom
    then:
      usesCalendars: true
    when: set
  - in: rulesFrom
    key: apiVersion
    text: autoscaling.mercari.com
    then:
      sent:
      - tortoises.autoscaling.mercari.com
      - horizontalpodautoscalers.autoscaling
    when: inGroup
  - in: rulesFrom
    key: apiVersion
    text: autoscaling.mercari.com
    then:
      read:
        apiVersion: autoscaling.mercari.com/v1beta3
        kind: Tortoise
    when: inGroup
  - in: rulesFrom
    key: apiVersion
    text: autoscaling.mercari.com
    then:
      sent:
      - horizontalpodautoscalers.autoscaling
      - deployments.apps
      - statefulsets.apps
    when: outsideGroup
  - in: rulesFrom
    key: apiVersion
    then:
      ifSent:
      - tortoises.autoscaling.mercari.com
      read:
        apiVersion: autoscaling.mercari.com/v1beta3
        kind: Tortoise
    when: set
  - in: rulesFrom
    key: kind
    then:
      beside:
      - apiVersion
      - kind
      - namespace
      - name
      holdsRules: true
      lists: true
    when: set
  - in: ""
    key: allowLowering
    then:
      ifSent:
      - horizontalpodautoscalers.autoscaling
      - scaledobjects.keda.sh
      isWatched: true
      read:
        apiVersion: apps/v1
        kind: Deployment
    when: set
  - in: ""
    key: allowLowering
    then:
      ifSent:
      - horizontalpodautoscalers.autoscaling
      - scaledobjects.keda.sh
      isWatched: true
      read:
        apiVersion: apps/v1
        kind: StatefulSet
    when: set
  - in: ""
    key: allowLowering
    then:
      ifSent:
      - rollouts.argoproj.io
      read:
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
    when: set
  - in: ""
    key: allowLowering
    then:
      sent:
      - scaledobjects.keda.sh
      - deployments.apps
      - statefulsets.apps
      - rollouts.argoproj.io
      - cronjobs.batch
    when: set
  - in: ""
    key: ownerHours
    then:
      ifSent:
      - horizontalpodautoscalers.autoscaling
      - scaledobjects.keda.sh
      isWatched: true
      read:
        apiVersion: apps/v1
        kind: Deployment
    when: set
  - in: ""
    key: ownerHours
    then:
      ifSent:
      - horizontalpodautoscalers.autoscaling
      - scaledobjects.keda.sh
      isWatched: true
      read:
        apiVersion: apps/v1
        kind: StatefulSet
    when: set
  - in: ""
    key: ownerHours
    then:
      ifSent:
      - rollouts.argoproj.io
      read:
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
    when: set
  - in: ""
    key: ownerHours
    then:
      sent:
      - scaledobjects.keda.sh
      - deployments.apps
      - statefulsets.apps
      - rollouts.argoproj.io
      - cronjobs.batch
      - namespaces
    when: set
  - in: ""
    key: ownerHours
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: ""
    key: ownerHours
    then:
      usesCalendars: true
    when: set
  - in: kinds.*
    key: preset
    text: cloudnative-pg
    then:
      sent:
      - clusters.postgresql.cnpg.io
    when: is
  - in: kinds.*
    key: preset
    text: kubevirt
    then:
      sent:
      - virtualmachines.kubevirt.io
    when: is
  - in: kinds.*
    key: preset
    text: keda-scaledjob
    then:
      sent:
      - scaledjobs.keda.sh
    when: is
  - in: kinds.*
    key: preset
    text: prometheus
    then:
      sent:
      - prometheuses.monitoring.coreos.com
    when: is
  - in: kinds.*
    key: preset
    text: prometheus
    then:
      ifSent:
      - horizontalpodautoscalers.autoscaling
      - scaledobjects.keda.sh
      isWatched: true
      read:
        apiVersion: monitoring.coreos.com/v1
        kind: Prometheus
    when: is
  - in: kinds.*
    key: preset
    text: zalando-postgres
    then:
      sent:
      - postgresqls.acid.zalan.do
    when: is
  - in: kinds.*
    key: preset
    text: zalando-postgres
    then:
      read:
        apiVersion: apps/v1
        kind: StatefulSet
    when: is
  - in: kinds.*
    key: preset
    text: argo-cronworkflow
    then:
      sent:
      - cronworkflows.argoproj.io
    when: is
  - in: kinds.*
    key: preset
    text: daemonset
    then:
      sent:
      - daemonsets.apps
    when: is
  - in: kinds.*
    key: kind
    then:
      sentNamed: true
    when: set
  - in: ""
    key: namespaceOverrides
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rulesFromNamespaces
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rulesFromNamespaces
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  needsOneOf: []
  order: 50
  sent:
    otherwise:
    - horizontalpodautoscalers.autoscaling
    - deployments.apps
    - statefulsets.apps
    reach: null
  teamHours:
    maximum:
      cpu: 1m
      memory: 1Mi
      onlyForRuleObjects: true
      replicas: 1
    namespaceOverrides: true
    ownerHours: true
    rulesFrom:
      apiVersion: wherewhen.policy/v1alpha1
      kind: ScheduledScaling
- audit: false
  drained:
  - rules
  failurePolicy: Ignore
  gate: null
  guard:
    record: wherewhen.policy/fields-baseline
    values:
    - entry: ""
      path: spec.limits.cpu
      resource: nodepools.karpenter.sh
    - entry: ""
      path: spec.limits.memory
      resource: nodepools.karpenter.sh
    - entry: ""
      path: spec.disruption.budgets
      resource: nodepools.karpenter.sh
    - entry: ""
      path: spec.hard["requests.cpu"]
      resource: resourcequotas
    - entry: ""
      path: spec.hard["requests.memory"]
      resource: resourcequotas
    - entry: ""
      path: spec.stopPolicy
      resource: clusterqueues.kueue.x-k8s.io
    - entry: ""
      path: spec.maxUnavailable
      resource: poddisruptionbudgets.policy
    - entry: ""
      path: spec.minAvailable
      resource: poddisruptionbudgets.policy
    - entry: ""
      path: spec.updatePolicy.updateMode
      resource: verticalpodautoscalers.autoscaling.k8s.io
    - entry: ""
      path: spec.minRunners
      resource: autoscalingrunnersets.actions.github.com
    - entry: ""
      path: spec.suspend
      resource: kustomizations.kustomize.toolkit.fluxcd.io
    - entry: ""
      path: spec.suspend
      resource: helmreleases.helm.toolkit.fluxcd.io
    - entry: ""
      path: spec.syncPolicy.automated.enabled
      resource: applications.argoproj.io
    - entry: ""
      path: spec.suspend
      resource: jobs.batch
    - keys:
      - path
      list: fields
  keepsRecords: true
  module: field-scheduler
  needs:
  - in: fields.*
    key: preset
    text: karpenter-cpu-limit
    then:
      sent:
      - nodepools.karpenter.sh
    when: is
  - in: fields.*
    key: preset
    text: karpenter-memory-limit
    then:
      sent:
      - nodepools.karpenter.sh
    when: is
  - in: fields.*
    key: preset
    text: karpenter-budgets
    then:
      sent:
      - nodepools.karpenter.sh
    when: is
  - in: fields.*
    key: preset
    text: quota-cpu
    then:
      sent:
      - resourcequotas
    when: is
  - in: fields.*
    key: preset
    text: quota-memory
    then:
      sent:
      - resourcequotas
    when: is
  - in: fields.*
    key: preset
    text: kueue-stop-policy
    then:
      sent:
      - clusterqueues.kueue.x-k8s.io
    when: is
  - in: fields.*
    key: preset
    text: pdb-max-unavailable
    then:
      sent:
      - poddisruptionbudgets.policy
    when: is
  - in: fields.*
    key: preset
    text: pdb-min-available
    then:
      sent:
      - poddisruptionbudgets.policy
    when: is
  - in: fields.*
    key: preset
    text: vpa-update-mode
    then:
      sent:
      - verticalpodautoscalers.autoscaling.k8s.io
    when: is
  - in: fields.*
    key: preset
    text: runner-minimum
    then:
      sent:
      - autoscalingrunnersets.actions.github.com
    when: is
  - in: fields.*
    key: preset
    text: flux-kustomization-suspend
    then:
      sent:
      - kustomizations.kustomize.toolkit.fluxcd.io
    when: is
  - in: fields.*
    key: preset
    text: flux-helmrelease-suspend
    then:
      sent:
      - helmreleases.helm.toolkit.fluxcd.io
    when: is
  - in: fields.*
    key: preset
    text: argocd-auto-sync
    then:
      sent:
      - applications.argoproj.io
    when: is
  - in: fields.*
    key: preset
    text: job-suspend
    then:
      sent:
      - jobs.batch
    when: is
  - in: fields.*
    key: kind
    then:
      sentNamed: true
    when: set
  - in: rules.*.namespaceSelector
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.namespaceSelector
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.schedule
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: ""
    key: namespaceOverrides
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  needsOneOf:
  - fields
  order: 60
  sent:
    otherwise:
    - autoscalingrunnersets.actions.github.com
    - applications.argoproj.io
    - verticalpodautoscalers.autoscaling.k8s.io
    - jobs.batch
    - helmreleases.helm.toolkit.fluxcd.io
    - nodepools.karpenter.sh
    - clusterqueues.kueue.x-k8s.io
    - kustomizations.kustomize.toolkit.fluxcd.io
    - poddisruptionbudgets.policy
    - resourcequotas
    reach:
      alwaysChecked: []
      everywhereWith: []
      rules: rules
  teamHours: null
- audit: false
  drained: []
  failurePolicy: Fail
  gate:
    alsoSent:
    - namespaces
    conditions:
    - expression: request.userInfo.username != 'system:kube-controller-manager' && !request.userInfo.username.startsWith('system:serviceaccount:kube-system:')
      name: wherewhen.policy/not-from-kubernetes
    - expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
      name: wherewhen.policy/not-being-deleted
    exemptAccounts:
    - exempt
    - serviceAccounts
  guard: null
  keepsRecords: false
  module: change-freeze
  needs:
  - in: ""
    key: rules
    then:
      onlyChecks: true
    when: set
  - in: ""
    key: rules
    then:
      onlyChecks: true
    when: unset
  - in: rules.*.namespaceSelector
    key: matchLabels
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.namespaceSelector
    key: matchExpressions
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  - in: rules.*.schedule
    key: calendar
    then:
      usesCalendars: true
    when: set
  - in: rules.*
    key: targetResources
    then:
      sentAsListed: true
    when: set
  - in: rules.*
    key: targetResources
    then:
      sent:
      - deployments.apps
      - statefulsets.apps
      - daemonsets.apps
      - cronjobs.batch
      - rollouts.argoproj.io
    when: unset
  - in: ""
    key: unfreeze
    then:
      read:
        apiVersion: v1
        kind: Namespace
    when: set
  needsOneOf: []
  order: 70
  sent:
    otherwise:
    - deployments.apps
    - statefulsets.apps
    - daemonsets.apps
    - cronjobs.batch
    - rollouts.argoproj.io
    reach:
      alwaysChecked: []
      everywhereWith: []
      rules: rules
  teamHours: null
versions:
  horizontalpodautoscalers.autoscaling: v2
  tortoises.autoscaling.mercari.com: v1beta3
