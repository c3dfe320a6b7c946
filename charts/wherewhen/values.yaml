# Where `make push` put the modules and the waker's image, as HOST/PATH. A pushed chart has it filled in.
registry: ""
# The tag of the modules and the image. Empty for the chart's own version.
tag: ""

# The namespace of the Kubewarden controller, where policy servers run.
kubewardenNamespace: kubewarden

# No policy sees these namespaces, nor the release's own unless excludeReleaseNamespace is false.
excludedNamespaces: [kube-system]
excludeReleaseNamespace: true

# Drops every rule that overrides a value, so that all objects are restored. Do this before uninstalling.
drain: false

# Each policy takes:
#   settings           exactly as its README describes
#   resources          what it is sent beyond what its settings imply, as `pods` or `applications.argoproj.io`
#   verify             adds a second policy that checks the result after all mutating webhooks have run
#   failurePolicy      what the API server does while the policy server is away
#   namespaceSelector, objectSelector, timeoutSeconds    as on a ClusterAdmissionPolicy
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
# End of what `make generate` writes.

# The plural of each kind that settings name and files/catalog.yaml lacks, as `Widget: widgets`.
# It is never guessed: a list that RBAC does not allow hangs the policy.
plurals: {}

# The `spec` of the policies' own PolicyServer.
policyServer:
  # Use the image of your Kubewarden release.
  image: ghcr.io/kubewarden/adm-controller/policy-server:v1.36.0-beta.1
  replicas: 2

waker:
  # It runs if a time policy or affinity-merger is enabled.
  enabled: true
  # Refuse `helm uninstall` while an object holds a value that a policy wrote.
  preDeleteCheck: true
  # Empty for REGISTRY/waker:TAG.
  image: ""
  imagePullSecrets: []
  replicas: 1
  # Patches a second; 0 lifts the cap.
  rate: 50
  concurrency: 8
  sweepEvery: 15m
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 256Mi}
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
