apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: sandbox
spec:
  replicas: 3
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers: [{name: api, image: "api:1"}]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
  namespace: sandbox
spec:
  schedule: "@hourly"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: report, image: "report:1"}]
