apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
  namespace: staging
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 1
  triggers:
    - {type: cpu, metricType: Utilization, metadata: {value: "60"}}
