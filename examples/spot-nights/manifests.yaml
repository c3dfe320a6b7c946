# Its pods are replaced each morning and evening.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: runners
  namespace: ci
spec:
  selector:
    matchLabels: {app: runners}
  template:
    metadata:
      labels: {app: runners}
    spec:
      containers:
        - {name: runners, image: busybox}
---
# Refused even by day, since its pods would be refused at night.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: builder
  namespace: ci
spec:
  selector:
    matchLabels: {app: builder}
  template:
    metadata:
      labels: {app: builder}
    spec:
      nodeSelector: {karpenter.sh/capacity-type: on-demand}
      containers:
        - {name: builder, image: busybox}
