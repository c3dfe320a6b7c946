{{- $plan := include "wherewhen.plan" . | fromJson }}
{{- if $plan.policies }}
{{- $name := print (include "wherewhen.name" .) "-policy-server" }}
apiVersion: policies.kubewarden.io/v1
kind: PolicyServer
metadata:
  name: {{ include "wherewhen.name" . }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}
spec:
  serviceAccountName: {{ $name }}
  {{- toYaml .Values.policyServer | nindent 2 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Values.kubewardenNamespace | quote }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}

{{- $byNamespace := dict }}
{{- range $plan.reads }}
{{- $_ := set $byNamespace .namespace (append (get $byNamespace .namespace | default list) (pick . "resource" "verbs" "name") | uniq) }}
{{- end }}
{{- range $namespace, $reads := $byNamespace }}
{{- $role := empty $namespace | ternary "ClusterRole" "Role" }}
{{- range $kind := list $role (print $role "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "wherewhen.labels" $ | nindent 4 }}
{{- if eq $kind $role }}
rules:
  {{- range $reads }}
  - {{ include "wherewhen.groupAndResource" .resource | indent 4 | trim }}
    verbs: {{ toJson .verbs }}
    {{- with .name }}
    resourceNames: [{{ quote . }}]
    {{- end }}
  {{- end }}
{{- else }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Values.kubewardenNamespace | quote }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
