apiVersion: multicluster.x-k8s.io/v1alpha1
kind: ClusterProfile
metadata:
  name: dublin
  namespace: fleet
  labels: {region: eu}
spec:
  clusterManager: {name: example}
status:
  conditions:
    - {type: ControlPlaneHealthy, status: "True"}
---
apiVersion: multicluster.x-k8s.io/v1alpha1
kind: ClusterProfile
metadata:
  name: tokyo
  namespace: fleet
  labels: {region: ap}
spec:
  clusterManager: {name: example}
status:
  conditions:
    - {type: ControlPlaneHealthy, status: "True"}
