# docs/reference/chart.md describes these values in full.

# Where `make push` put the modules and the waker's image, as HOST/PATH. A pushed chart has it filled in.
registry: ""
# The tag of the modules and the image. Empty for the chart's own version.
tag: ""

# The namespace of the Kubewarden controller, where policy servers run.
kubewardenNamespace: kubewarden

# No policy sees these namespaces, nor the release's own unless excludeReleaseNamespace is false.
excludedNamespaces: [kube-system]
excludeReleaseNamespace: true

# Lets teams set their own hours, with the annotation wherewhen.policy/awake or a rule object. It enables scheduled-scaler
# with ownerHours, namespaceOverrides, rulesFrom and the lowest maximum, unless its settings have their own, and teamRoles.
teamHours: false

# Drops every rule that overrides a value, so that all objects are restored.
drain: false

# Working hours and holidays, as docs/reference/schedules.md describes. A policy gets them if its settings name one, or if it
# reads rule objects or targets that may. One of the same name in its own settings comes first.
calendars: []

# A policy takes these. The reference says which policies take resources, verify, guard and drain.
#   settings           exactly as its README describes
#   resources          what it is sent beyond what its settings imply, as `pods` or `applications.argoproj.io`
#   verify             adds a second policy that checks the result after all mutating webhooks have run
#   failurePolicy      what the API server does while the policy server is down
#   guard              unless false, a time policy that fails open gets a second webhook that fails closed. It is sent only
#                      writes that would lose the record of an owner's values, such as a rollback at night
#   mode               `monitor` only logs what the policy would do
#   drain              as above, for this policy alone
#   namespaceSelector, objectSelector, matchConditions, timeoutSeconds, timeoutEvalSeconds
#                      as on a ClusterAdmissionPolicy
#   instances          more copies of the policy, as `NAME: {settings: ...}`. Each takes the keys above, is
#                      enabled unless it says otherwise, and inherits only failurePolicy
# Written by `make generate`, from the policies' contracts.
policies:
  target-selector:
    enabled: false
    verify: false
    # Required.
    resources: []
    failurePolicy: Fail
    settings: {}
  placement-validator:
    enabled: false
    # Required.
    resources: []
    failurePolicy: Fail
    settings: {}
  affinity-merger:
    enabled: false
    verify: false
    failurePolicy: Fail
    settings: {}
  time-window-annotator:
    enabled: false
    resources: []
    failurePolicy: Ignore
    settings: {}
  scheduled-scaler:
    enabled: false
    resources: []
    failurePolicy: Ignore
    settings: {}
  field-scheduler:
    enabled: false
    resources: []
    failurePolicy: Ignore
    settings: {}
  change-freeze:
    enabled: false
    resources: []
    failurePolicy: Fail
    settings: {}
# End of what `make generate` writes.

# The plural of each kind that settings name and files/catalog.yaml lacks, as `Widget: widgets`.
# It is never guessed: a list that RBAC does not allow hangs the policy.
plurals: {}

# The version in which to audit a custom resource, as `applications.argoproj.io: v1alpha1`. It is needed only
# where Helm cannot ask the cluster for the CRD.
versions: {}

# Lets each namespace's admins write the time policies' rule objects, and its viewers read them.
teamRoles: false

# Jobs that make installs, upgrades and uninstalls safe. They run the waker's image.
hooks:
  # Unset, it follows waker.preDeleteCheck.
  enabled: null
  # For each Job. Keep it below Helm's --timeout, so that a failure comes with its cause.
  timeout: 4m
  # Lets a change go on although it leaves objects without the policy that fills in their `writeTo` fields.
  abandonWrittenFields: false

# The `spec` of the policies' own PolicyServer. Unless you set them, it gets requests, an affinity that spreads
# its pods, and maxUnavailable: 1.
policyServer:
  # Empty for the image of the cluster's own PolicyServer, or else a stable release's.
  image: ""
  replicas: 2

waker:
  # It runs if any enabled policy overrides values for a time.
  enabled: true
  # The default of hooks.enabled.
  preDeleteCheck: true
  # Empty for REGISTRY/waker:TAG.
  image: ""
  imagePullSecrets: []
  replicas: 1
  # Patches a second; 0 lifts the cap. Below it, `concurrency` and the API server set the pace.
  rate: 1000
  concurrency: 8
  sweepEvery: 15m
  # Megabytes for keeping track of objects. Keep the memory limit 60 MB above it.
  objectMemory: 40
  # These need the Prometheus Operator's CRDs.
  monitoring:
    serviceMonitor: false
    # A PrometheusRule, chiefly for objects that did not wake.
    alerts: false
    # For both, so that your Prometheus selects them.
    labels: {}
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 256Mi}
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
