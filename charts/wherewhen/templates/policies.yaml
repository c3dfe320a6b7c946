{{- range (include "wherewhen.plan" . | fromJson).policies }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ .name }}
  labels:
    {{- include "wherewhen.labels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- omit .spec "settings" | toYaml | nindent 2 }}
  {{- /* As JSON, in which no text can be taken for another type or for YAML's syntax. */}}
  settings:
    {{- toPrettyJson .spec.settings | nindent 4 }}
{{- end }}
