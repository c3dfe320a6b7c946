apiVersion: wherewhen.policy/v1alpha1
kind: ScheduledScaling
metadata:
  name: lunch-rush
  namespace: shop
spec:
  schedule: {type: cron, cronExpression: "0 10 * * *", duration: 4h, timeZone: Europe/Berlin}
  targetRefs: {kind: HorizontalPodAutoscaler, name: checkout}
  strategy:
    static: {minimumMinReplicas: 40}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: checkout
  namespace: shop
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
  minReplicas: 3
  maxReplicas: 30
