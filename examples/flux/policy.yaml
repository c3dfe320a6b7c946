# A Kustomization is applied to the cluster that its intent resolves to, through that cluster's kubeconfig Secret.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: flux
spec:
  module: file:///proc/self/cwd/dist/placement-validator.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  objectSelector: {matchLabels: {placement: auto}}
  rules:
    - {apiGroups: [kustomize.toolkit.fluxcd.io], apiVersions: [v1], resources: [kustomizations], operations: [CREATE, UPDATE]}
  settings:
    record: true
    requireIntent: true
    targets:
      - {name: frankfurt, provider: aws, priority: 3, labels: {region: eu}}
      - {name: paris, provider: aws, priority: 2, labels: {region: eu}}
      - {name: ohio, provider: aws, labels: {region: us}}
    writeTo:
      - {field: spec.kubeConfig.secretRef.name, one: "{name}-kubeconfig"}
