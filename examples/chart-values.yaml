# Values for the chart: tenants on node pools, and schedules that teams write themselves.
policies:
  target-selector:
    enabled: true
    verify: true
    resources: [namespaces]
    # Only namespaces that opt in get a pool.
    objectSelector: {matchExpressions: &tenants [{key: tenant, operator: Exists}]}
    settings:
      targets: [{name: pool-a}, {name: pool-b}]
      loadFrom: [{apiVersion: v1, kind: Namespace}]
  affinity-merger:
    enabled: true
    verify: true
    settings:
      rules:
        - name: pool-a
          namespaceSelector: {matchLabels: {wherewhen.policy/target: pool-a}, matchExpressions: *tenants}
          nodeSelector: {pool: a}
        - name: pool-b
          namespaceSelector: {matchLabels: {wherewhen.policy/target: pool-b}, matchExpressions: *tenants}
          nodeSelector: {pool: b}
  time-window-annotator:
    enabled: true
    settings:
      rulesFrom: {apiVersion: wherewhen.policy/v1alpha1, kind: AnnotationScheduleRule}
      rulesFromNamespaces: {matchExpressions: *tenants}
      allowedPrefixes: [example.com/, karpenter.sh/do-not-disrupt]
  scheduled-scaler:
    enabled: true
    settings:
      rulesFrom: {apiVersion: wherewhen.policy/v1alpha1, kind: ScheduledScaling}
      maximum: {replicas: 100, cpu: 4, memory: 16Gi}
      defaultTimeZone: Europe/Berlin
