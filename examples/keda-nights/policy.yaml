# Staging's KEDA workloads sleep outside working hours, holidays included. The rule takes each ScaledObject and its
# workload, so that the workload gets its count back in the morning even if a trigger is failing.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: keda-nights
spec:
  module: file:///proc/self/cwd/dist/scheduled-scaler.wasm
  mutating: true
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}
    - {apiGroups: [keda.sh], apiVersions: [v1alpha1], resources: [scaledobjects], operations: [CREATE, UPDATE]}
  # A ScaledObject is paused only if its workload may sleep.
  contextAwareResources:
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: StatefulSet}
  settings:
    instance: keda
    rules:
      - name: nights-and-weekends
        namespaces: [staging]
        schedule:
          hours: Mon-Fri 07:00-20:00 America/New_York
          except: ["2027-05-31", "2027-12-24"]
          outside: true
        strategy: {sleep: {}}
