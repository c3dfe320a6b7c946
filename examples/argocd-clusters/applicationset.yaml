# Argo CD checks a destination before it creates an Application, so it must know the placeholder. Nothing is sent there.
apiVersion: v1
kind: Secret
metadata:
  name: unplaced
  namespace: argocd
  labels: {argocd.argoproj.io/secret-type: cluster}
stringData: {name: unplaced, server: "https://unplaced.invalid", config: "{}"}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: teams
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - {app: blog, data: public}
          - {app: docs, data: public}
          - {app: forum, data: public}
          - {app: status, data: public}
          - {app: billing, data: personal}
          - {app: crm, data: personal}
          - {app: mail, data: personal}
  # Without these two, the controller patches each Application at every reconcile, and the policy undoes it.
  ignoreApplicationDifferences:
    - jsonPointers: [/spec/destination/name]
  preservedFields:
    annotations: [wherewhen.policy/target]
    labels: [wherewhen.policy/target]
  template:
    metadata:
      name: "{{.app}}"
      labels: {placement: auto, data: "{{.data}}"}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/apps.git", path: "{{.app}}"}
      destination: {name: unplaced, namespace: "{{.app}}"}
