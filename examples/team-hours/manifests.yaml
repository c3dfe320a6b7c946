apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: madrid-dev
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers: [{name: api, image: "api:1"}]
---
# Its own annotation wins over the Namespace's.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vpn
  namespace: madrid-dev
  annotations: {wherewhen.policy/awake: always}
spec:
  replicas: 2
  selector: {matchLabels: {app: vpn}}
  template:
    metadata: {labels: {app: vpn}}
    spec:
      containers: [{name: vpn, image: "vpn:1"}]
