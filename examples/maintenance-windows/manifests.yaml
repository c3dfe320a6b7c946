# Goes to eu-1, or else to us-1.
apiVersion: batch/v1
kind: Job
metadata:
  name: render
  namespace: batch
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: render, image: busybox}
---
# Must stay in the EU, so it is refused until eu-1 opens again.
apiVersion: batch/v1
kind: Job
metadata:
  name: payroll
  namespace: batch
  labels: {data: personal}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: payroll, image: busybox}
