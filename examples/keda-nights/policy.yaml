# Staging's KEDA workloads are paused at zero outside working hours, holidays included.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: keda-nights
spec:
  module: file:///proc/self/cwd/dist/time-window-annotator.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [keda.sh], apiVersions: [v1alpha1], resources: [scaledobjects], operations: [CREATE, UPDATE]}
  settings:
    rules:
      - name: nights-and-weekends
        namespaces: [staging]
        schedule:
          type: cron
          cronExpression: "0 7 * * MON-FRI"
          duration: 13h
          except: ["2027-05-31", "2027-12-24"]
          outside: true
          timeZone: America/New_York
        targetResources: [scaledobjects]
        annotations: {autoscaling.keda.sh/paused-replicas: "0"}
