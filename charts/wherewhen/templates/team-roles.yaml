{{- $resources := (include "wherewhen.plan" . | fromJson).teamRules }}
{{- if and (or .Values.teamRoles .Values.teamHours) $resources }}
{{- $read := list "get" "list" "watch" }}
{{- range $role, $verbs := dict "view" $read "admin" (concat $read (list "create" "update" "patch" "delete" "deletecollection")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "wherewhen.name" $ }}-rules-{{ $role }}
  labels:
    {{- include "wherewhen.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  {{- range $resources }}
  - {{ include "wherewhen.groupAndResource" . | indent 4 | trim }}
    verbs: {{ toJson $verbs }}
  {{- end }}
{{- end }}
{{- end }}
