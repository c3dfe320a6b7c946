# 20 replicas on weekdays from nine, except at Easter, and 50 around one product launch.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: weekday-peaks
spec:
  module: file:///proc/self/cwd/dist/scheduled-scaler.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE, UPDATE]}
  settings:
    defaultTimeZone: Europe/Berlin
    rules:
      - name: business-hours
        namespaces: [shop]
        schedule:
          type: cron
          cronExpression: "0 9 * * MON-FRI"
          duration: 8h
          except: ["2027-03-26", "2027-03-29"]
        targetRefs: {kind: HorizontalPodAutoscaler, name: web}
        strategy:
          static: {minimumMinReplicas: 20}
      - name: launch
        namespaces: [shop]
        schedule: {type: time, startAt: "2027-03-25 16:00", finishAt: "2027-03-25 21:00", leadTime: 30m}
        targetRefs: {kind: HorizontalPodAutoscaler, name: web}
        strategy:
          static: {minimumMinReplicas: 50}
