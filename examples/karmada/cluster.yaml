apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: member-1
spec: {syncMode: Push, region: eu}
status:
  conditions:
    - {type: Ready, status: "True"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: member-2
spec: {syncMode: Push, region: us}
status:
  conditions:
    - {type: Ready, status: "True"}
