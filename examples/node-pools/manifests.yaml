# Placed: it keeps its own zone, and gains the rule's requirements.
apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: team-a
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a]}
  containers:
    - {name: web, image: nginx}
---
# Refused: no node is in two pools.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trainer
  namespace: team-a
spec:
  selector:
    matchLabels: {app: trainer}
  template:
    metadata:
      labels: {app: trainer}
    spec:
      nodeSelector: {pool: gpu}
      containers:
        - {name: trainer, image: nginx}
