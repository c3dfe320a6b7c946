{{/* What the chart asks of the cluster. Under `helm template` every answer is empty. */}}

{{/* The release's policies as they are now, as JSON: {isConnected, isRollingOut, policies: {NAME: {mutating, twin, reach}}} */}}
{{- define "wherewhen.installed" -}}
{{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "clusteradmissionpolicies.policies.kubewarden.io" -}}
{{- $installed := dict "isConnected" (not (empty $crd)) "isRollingOut" false "policies" dict -}}
{{- if $crd -}}
  {{- range (lookup "policies.kubewarden.io/v1" "ClusterAdmissionPolicy" "" "").items -}}
    {{- if eq (.spec.policyServer | default "") (include "wherewhen.name" $) -}}
    {{- if eq (dig "metadata" "labels" "app.kubernetes.io/instance" "" .) $.Release.Name -}}
      {{- $notes := .metadata.annotations | default dict -}}
      {{- $_ := set $installed.policies .metadata.name (dict "mutating" .spec.mutating "twin" (get $notes "wherewhen.policy/twin")
            "reach" (get $notes "wherewhen.policy/reach" | default "{}" | fromJson)) -}}
      {{- range dig "status" "conditions" list . -}}
        {{- if and (eq .type "PolicyActive") (ne .status "True") }}{{ $_ = set $installed "isRollingOut" true }}{{ end -}}
      {{- end -}}
    {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $installed -}}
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

{{/*
(list ROLE_NAME IS_ROLLING_OUT): the rules that the policy server's running pods may need, as JSON by namespace.
"" is the whole cluster. Once a rollout is over, those are only what its settings needed.
*/}}
{{- define "wherewhen.readsInUse" -}}
{{- $name := first . -}}
{{- $isRollingOut := last . -}}
{{- $roles := (lookup "rbac.authorization.k8s.io/v1" "Role" "" "").items | default list -}}
{{- $inUse := dict -}}
{{- range append $roles (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" $name) -}}
  {{- if eq (dig "metadata" "name" "" .) $name -}}
    {{- $needed := dig "metadata" "annotations" "wherewhen.policy/needed" "" . -}}
    {{- $rules := or $isRollingOut (not $needed) | ternary .rules (fromJsonArray ($needed | default "[]")) -}}
    {{- if $rules }}{{ $_ := set $inUse (.metadata.namespace | default "") $rules }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- toJson $inUse -}}
{{- end -}}
