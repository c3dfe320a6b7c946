apiVersion: multicluster.x-k8s.io/v1alpha1
kind: PlacementDecision
metadata:
  name: web
  namespace: shop
  annotations:
    wherewhen.policy/intent: |
      anyOf: [{clusterProvider: fleet, clusterLabel: region}]
      count: 2
      spreadBy: region
