apiVersion: v1
kind: Namespace
metadata:
  name: madrid-dev
  annotations:
    wherewhen.policy/awake: Mon-Fri 08:00-18:00 Europe/Madrid
