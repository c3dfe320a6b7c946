apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: eu-1
  labels: {environment: production, region: eu, wherewhen.policy/priority: "2"}
spec: {hubAcceptsClient: true}
status:
  conditions:
    - {type: ManagedClusterConditionAvailable, status: "True"}
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: eu-2
  labels: {environment: production, region: eu, wherewhen.policy/priority: "1"}
spec: {hubAcceptsClient: true}
status:
  conditions:
    - {type: ManagedClusterConditionAvailable, status: "True"}
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: eu-3
  labels: {environment: production, region: eu, wherewhen.policy/priority: "5"}
spec: {hubAcceptsClient: true}
status:
  conditions:
    - {type: ManagedClusterConditionAvailable, status: "False"}
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: us-1
  labels: {environment: production, region: us, wherewhen.policy/priority: "3"}
spec: {hubAcceptsClient: true}
status:
  conditions:
    - {type: ManagedClusterConditionAvailable, status: "True"}
