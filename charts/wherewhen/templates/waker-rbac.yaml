{{- $plan := (include "wherewhen.plan" . | fromJson).waker }}
{{- if and $plan.policies (or .Values.waker.enabled (include "wherewhen.hasHooks" .)) }}
{{- $name := print (include "wherewhen.name" .) "-waker" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "waker") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}
rules:
  {{- range concat $plan.resources $plan.rules | uniq }}
  - {{ include "wherewhen.groupAndResource" . | indent 4 | trim }}
    verbs: [get, list, watch, patch]
  {{- end }}
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, get]
  - apiGroups: [policies.kubewarden.io]
    resources: [clusteradmissionpolicies]
    resourceNames: {{ toJson $plan.policies }}
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
