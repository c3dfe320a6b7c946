# Admitted: the vault, and the best edge cluster in the EU.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: payments
  annotations:
    wherewhen.policy/intent: |
      allOf:
        - {provider-name: onprem, cluster-name: vault}
      anyOf:
        - {provider-name: aws, cluster-label-name: tier=edge}
spec:
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
        - {name: ledger, image: nginx}
---
# Refused: every edge cluster includes one in the US.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: exporter
  namespace: payments
  annotations:
    wherewhen.policy/intent: |
      allOf:
        - {provider-name: aws, cluster-label-name: tier=edge}
spec:
  selector:
    matchLabels: {app: exporter}
  template:
    metadata:
      labels: {app: exporter}
    spec:
      containers:
        - {name: exporter, image: nginx}
