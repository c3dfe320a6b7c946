apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
  labels: {placement: auto}
  annotations:
    wherewhen.policy/intent: "anyOf: [{clusterProvider: aws, clusterLabel: region=eu}]"
spec:
  interval: 10m
  prune: true
  path: shop
  sourceRef: {kind: GitRepository, name: apps}
  # No Secret has this name. With no kubeConfig at all, Flux would deploy to its own cluster whenever the policy is not there.
  kubeConfig: {secretRef: {name: unplaced}}
