apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: web
  namespace: shop
  annotations:
    wherewhen.policy/intent: |
      anyOf: [{clusterProvider: karmada, clusterLabel: region}]
      count: 2
      spreadBy: region
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: web}
