# Each LandscaperDeployment gets a target as a label, which Landscaper's own TargetScheduling then follows.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: landscaper
spec:
  module: file:///proc/self/cwd/dist/target-selector.wasm
  mutating: true
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [landscaper-service.gardener.cloud], apiVersions: [v1alpha1], resources: [landscaperdeployments], operations: [CREATE, UPDATE]}
  contextAwareResources:
    - {apiVersion: landscaper-service.gardener.cloud/v1alpha1, kind: ServiceTargetConfig}
  settings:
    targetsFrom:
      preset: landscaper
      namespace: laas-system
      # The preset takes this as an annotation too, but Landscaper does not.
      selector: {matchLabels: {config.landscaper-service.gardener.cloud/visible: "true"}}
    # Never give rulesFrom the TargetScheduling in cluster.yaml: any tenant could then claim any target.
    rules:
      - name: acme
        selector: [{matchTenant: {id: acme0001}}]
        targets: [{name: dedicated}]
      - name: personal-data
        selector: [{matchLabel: {name: data, value: personal}}]
        targetSelector: {matchLabels: {region: eu}}
