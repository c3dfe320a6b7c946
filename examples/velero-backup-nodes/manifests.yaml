apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
  namespace: velero
spec:
  selector:
    matchLabels: {name: node-agent}
  template:
    metadata:
      labels: {name: node-agent}
    spec:
      containers:
        - {name: node-agent, image: velero/velero}
---
# Velero creates a pod like this for each volume that it moves.
apiVersion: v1
kind: Pod
metadata:
  name: nightly-x7k2p
  namespace: velero
  labels: {velero.io/data-upload: nightly-x7k2p}
spec:
  containers:
    - {name: mover, image: velero/velero}
---
# And one like this to maintain each repository.
apiVersion: v1
kind: Pod
metadata:
  name: shop-default-kopia-maintain
  namespace: velero
  labels: {velero.io/repo-name: shop-default-kopia}
spec:
  containers:
    - {name: maintenance, image: velero/velero}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: node-agent-config
  namespace: velero
  labels: {wherewhen.policy/velero-config: node-agent}
