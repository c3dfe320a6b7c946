apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
  annotations:
    wherewhen.policy/intent: "anyOf: [{clusterProvider: aws, clusterLabel: region=eu}]"
spec:
  interval: 10m
  prune: true
  path: shop
  sourceRef: {kind: GitRepository, name: apps}
