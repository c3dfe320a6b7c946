apiVersion: landscaper-service.gardener.cloud/v1alpha1
kind: ServiceTargetConfig
metadata:
  name: us
  namespace: laas-system
  labels: {config.landscaper-service.gardener.cloud/visible: "true", region: us}
spec:
  priority: 100
  ingressDomain: us.example.com
  secretRef: {name: us, namespace: laas-system, key: kubeconfig}
---
apiVersion: landscaper-service.gardener.cloud/v1alpha1
kind: ServiceTargetConfig
metadata:
  name: eu
  namespace: laas-system
  labels: {config.landscaper-service.gardener.cloud/visible: "true", region: eu}
spec:
  priority: 1
  ingressDomain: eu.example.com
  secretRef: {name: eu, namespace: laas-system, key: kubeconfig}
---
apiVersion: landscaper-service.gardener.cloud/v1alpha1
kind: ServiceTargetConfig
metadata:
  name: dedicated
  namespace: laas-system
  labels: {config.landscaper-service.gardener.cloud/visible: "true"}
spec:
  priority: 1
  restricted: true
  ingressDomain: dedicated.example.com
  secretRef: {name: dedicated, namespace: laas-system, key: kubeconfig}
---
# One rule for each target. Name this object in the `scheduling` of Landscaper's configuration.
apiVersion: landscaper-service.gardener.cloud/v1alpha1
kind: TargetScheduling
metadata:
  name: by-label
  namespace: laas-system
spec:
  rules:
    - serviceTargetConfigs: [{name: us, namespace: laas-system}]
      selector: [{matchLabel: {name: wherewhen.policy/target, value: us}}]
    - serviceTargetConfigs: [{name: eu, namespace: laas-system}]
      selector: [{matchLabel: {name: wherewhen.policy/target, value: eu}}]
    - serviceTargetConfigs: [{name: dedicated, namespace: laas-system}]
      selector: [{matchLabel: {name: wherewhen.policy/target, value: dedicated}}]
