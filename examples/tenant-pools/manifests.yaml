apiVersion: v1
kind: Namespace
metadata:
  name: acme-shop
  labels: {tenant: acme}
---
apiVersion: v1
kind: Namespace
metadata:
  name: blog
  labels: {tenant: globex}
---
apiVersion: v1
kind: Namespace
metadata:
  name: wiki
  labels: {tenant: initech}
---
# Not a tenant: it gets no pool, so its DaemonSets run everywhere.
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: acme-shop
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: nginx}
