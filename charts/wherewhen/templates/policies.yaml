{{- range (include "wherewhen.plan" . | fromJson).policies }}
{{- $spec := omit .spec "settings" }}
{{- if .isHeld }}
{{- /* The hook that runs after the rollout takes this away. */}}
{{- $_ := set $spec "matchConditions" (append ($spec.matchConditions | default list) (dict "name" "wherewhen.policy/held-until-rolled-out" "expression" "false")) }}
{{- end }}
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
  {{- toYaml $spec | nindent 2 }}
  {{- /* As JSON, in which no text can be taken for another type or for YAML's syntax. */}}
  settings:
    {{- toPrettyJson .spec.settings | nindent 4 }}
{{- end }}
