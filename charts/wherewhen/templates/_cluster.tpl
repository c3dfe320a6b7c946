{{/*
All that the chart asks of the cluster: two defaults, and the names that its policies have. Under `helm template` every
answer is empty. Whatever else depends on the cluster is the work of the hooks.
*/}}

{{/* As JSON: {isConnected, mutating: {NAME: BOOLEAN}} */}}
{{- define "wherewhen.installed" -}}
{{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "clusteradmissionpolicies.policies.kubewarden.io" -}}
{{- $mutating := dict -}}
{{- if $crd -}}
  {{- range (lookup "policies.kubewarden.io/v1" "ClusterAdmissionPolicy" "" "").items }}{{ $_ := set $mutating .metadata.name .spec.mutating }}{{ end -}}
{{- end -}}
{{- dict "isConnected" (not (empty $crd)) "mutating" $mutating | toJson -}}
{{- end -}}

{{/* For `applications.argoproj.io`: a version that its CRD serves, by preference the stored one. */}}
{{- define "wherewhen.servedVersion" -}}
{{- $version := "" -}}
{{- range dig "spec" "versions" list (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" .) -}}
  {{- if and .served (or .storage (not $version)) }}{{ $version = .name }}{{ end -}}
{{- end -}}
{{- $version -}}
{{- end -}}

{{/* The image of a PolicyServer that is not this chart's, by preference `default`. */}}
{{- define "wherewhen.clustersServerImage" -}}
{{- $image := "" -}}
{{- range (lookup "policies.kubewarden.io/v1" "PolicyServer" "" "").items -}}
  {{- $isOurs := eq (dig "metadata" "labels" "app.kubernetes.io/name" "" .) "wherewhen" -}}
  {{- if and (not $isOurs) (or (not $image) (eq .metadata.name "default")) }}{{ $image = .spec.image }}{{ end -}}
{{- end -}}
{{- $image -}}
{{- end -}}
