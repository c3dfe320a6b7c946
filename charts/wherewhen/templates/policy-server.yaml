{{- $plan := include "wherewhen.plan" . | fromJson }}
{{- if $plan.policies }}
{{- $name := print (include "wherewhen.name" .) "-policy-server" }}
{{- $spec := deepCopy .Values.policyServer }}
{{- if not $spec.image }}
{{- $clusters := and $plan.installed.isConnected (include "wherewhen.clustersServerImage" .) }}
{{- $_ := set $spec "image" ($clusters | default "ghcr.io/kubewarden/policy-server:v1.35.0") }}
{{- end }}
{{- /* Kubewarden refuses requests above the limits, and both kinds of budget together. */}}
{{- if not (pick $spec "requests" "limits") }}
{{- $_ := set $spec "requests" (dict "cpu" "100m" "memory" "256Mi") }}
{{- end }}
{{- if not (pick $spec "minAvailable" "maxUnavailable") }}
{{- $_ := set $spec "maxUnavailable" 1 }}
{{- end }}
{{- if not (hasKey $spec "affinity") }}
{{- $siblings := dict "matchLabels" (dict "kubewarden/policy-server" (include "wherewhen.name" .)) }}
{{- $apart := dict "weight" 100 "podAffinityTerm" (dict "topologyKey" "kubernetes.io/hostname" "labelSelector" $siblings) }}
{{- $_ := set $spec "affinity" (dict "podAntiAffinity" (dict "preferredDuringSchedulingIgnoredDuringExecution" (list $apart))) }}
{{- end }}
apiVersion: policies.kubewarden.io/v1
kind: PolicyServer
metadata:
  name: {{ include "wherewhen.name" . }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}
spec:
  serviceAccountName: {{ $name }}
  {{- toYaml $spec | nindent 2 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Values.kubewardenNamespace | quote }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}

{{- $needed := dict }}
{{- range $plan.reads }}
{{- $rule := set (include "wherewhen.groupAndResource" .resource | fromYaml) "verbs" .verbs }}
{{- with .name }}{{ $_ := set $rule "resourceNames" (list .) }}{{ end }}
{{- $_ := set $needed .namespace (append (get $needed .namespace | default list) $rule | uniq) }}
{{- end }}
{{- range $namespace, $rules := $needed }}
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
  {{- toYaml $rules | nindent 2 }}
{{- else }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Values.kubewardenNamespace | quote }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
