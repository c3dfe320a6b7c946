# As it is stored during business hours.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
  namespace: shop
  annotations:
    wherewhen.policy/scaling-baseline: '{"v":1,"fields":{"minReplicas":{"was":3,"wrote":20}}}'
    wherewhen.policy/scaling-due: "2027-03-24T16:00:00Z"
    wherewhen.policy/scaling-rules: business-hours
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 20
  maxReplicas: 30
