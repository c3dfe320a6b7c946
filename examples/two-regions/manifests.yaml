# Gets frankfurt and oregon: paris is in the same region, and virginia is down at the same time.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: checkout
  namespace: argocd
  labels: {tier: critical}
  annotations:
    wherewhen.policy/intent: |
      anyOf: [{clusterProvider: aws, clusterLabel: region}]
      count: 2
      spreadBy: region
spec:
  goTemplate: true
  # If the list is ever stored empty, the Applications go, and what they deployed keeps running.
  syncPolicy: {preserveResourcesOnDeletion: true}
  generators:
    - list: {elements: []}
  template:
    metadata:
      name: "checkout-{{.cluster}}"
      labels: {region: "{{.region}}"}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/apps.git", path: checkout}
      destination: {name: "{{.cluster}}", namespace: checkout}
