{{- $excluded := include "wherewhen.excludedNamespaces" . | fromJsonArray }}
{{- $plan := include "wherewhen.plan" . | fromJson }}
{{- range $policy := $plan.policies }}
{{- $module := .module }}
{{- $values := get $.Values.policies $module }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ .name }}
  labels:
    {{- include "wherewhen.labels" $ | nindent 4 }}
spec:
  module: {{ print "registry://" (include "wherewhen.artifact" (list $ $module)) | quote }}
  policyServer: {{ include "wherewhen.name" $ }}
  mutating: {{ .mutating }}
  backgroundAudit: {{ .audit }}
  failurePolicy: {{ $values.failurePolicy }}
  matchPolicy: Equivalent
  {{- with $values.timeoutSeconds }}
  timeoutSeconds: {{ . }}
  {{- end }}
  {{- /* Kubewarden drops matchLabels from this selector, so everything becomes an expression. */}}
  {{- $selector := $values.namespaceSelector | default dict }}
  {{- $expressions := $selector.matchExpressions | default list }}
  {{- range $key, $value := $selector.matchLabels }}
  {{- $expressions = append $expressions (dict "key" $key "operator" "In" "values" (list (include "wherewhen.text" $value))) }}
  {{- end }}
  {{- with $excluded }}
  {{- $expressions = prepend $expressions (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" .) }}
  {{- end }}
  {{- with $expressions }}
  namespaceSelector:
    matchExpressions:
      {{- toYaml . | nindent 6 }}
  {{- end }}
  {{- with .objectSelector }}
  objectSelector:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    {{- range .resources }}
    - {{ include "wherewhen.groupAndResource" . | indent 6 | trim }}
      {{- /* The API server converts the other versions to these. */}}
      apiVersions: [{{ get $plan.versions . | default "*" | quote }}]
      operations: [CREATE{{ if not (has . $policy.onCreateOnly) }}, UPDATE{{ end }}]
    {{- end }}
  {{- $grants := list }}
  {{- range .reads }}
  {{- $grants = append $grants (pick . "apiVersion" "kind") }}
  {{- end }}
  {{- with uniq $grants }}
  contextAwareResources:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- /* As JSON, in which no text can be taken for another type or for YAML's syntax. */}}
  settings:
    {{- toPrettyJson .settings | nindent 4 }}
{{- end }}
