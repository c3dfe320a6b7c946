apiVersion: v1
kind: Namespace
metadata:
  name: sandbox
  labels: {env: dev}
