apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: eu-1
  labels: {environment: production, wherewhen.policy/priority: "2"}
status:
  conditions:
    - {type: ManagedClusterConditionAvailable, status: "True"}
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: eu-2
  labels: {environment: production, wherewhen.policy/priority: "1"}
status:
  conditions:
    - {type: ManagedClusterConditionAvailable, status: "True"}
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: eu-3
  labels: {environment: production, wherewhen.policy/priority: "5"}
status:
  conditions:
    - {type: ManagedClusterConditionAvailable, status: "False"}
