# Whatever the payments namespace asks for stays on clusters in the EU.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: data-residency
spec:
  module: file:///proc/self/cwd/dist/placement-validator.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
  settings:
    record: true
    targets:
      - {name: frankfurt, provider: aws, priority: 2, labels: {region: eu, tier: edge}}
      - {name: paris, provider: aws, labels: {region: eu, tier: edge}}
      - {name: virginia, provider: aws, priority: 5, labels: {region: us, tier: edge}}
      - {name: vault, provider: onprem, labels: {region: eu}}
    constraints:
      - name: eu-data
        namespaces: [payments]
        targetSelector:
          matchLabels: {region: eu}
