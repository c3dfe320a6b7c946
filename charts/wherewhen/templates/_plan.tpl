{{/*
The one place where values become policies. Webhook rules, contextAwareResources and all RBAC are
rendered from this plan, so they cannot disagree. As JSON:
  policies:  [{name, aliases, annotations, spec}]
  reads:     [{apiVersion, kind, resource, verbs, namespace, name}]
  waker:     {resources, rules, policies}
  teamRules: the rule resources that teams write
  installed: see wherewhen.installed
It is made once, so that every template sees the cluster as it was at one moment.
*/}}
{{- define "wherewhen.plan" -}}
{{- if not (hasKey . "wherewhenPlan") }}{{ $_ := set . "wherewhenPlan" (include "wherewhen.makePlan" .) }}{{ end -}}
{{- .wherewhenPlan -}}
{{- end -}}

{{- define "wherewhen.makePlan" -}}
{{- $catalog := .Files.Get "files/catalog.yaml" | fromYaml -}}
{{- $plan := dict "policies" list "reads" list "teamRules" list "waker" (dict "resources" list "rules" list "policies" list)
      "installed" (include "wherewhen.installed" . | fromJson) -}}
{{- range $entry := $catalog.policies -}}
  {{- /* Values that are reused from an earlier release have no defaults for the later policies. */ -}}
  {{- $values := include "wherewhen.variant" (list (pick $entry "failurePolicy") (get $.Values.policies $entry.module | default dict)) | fromJson -}}
  {{- if and $.Values.teamHours $entry.teamHours -}}
    {{- $settings := include "wherewhen.variant" (list $entry.teamHours ($values.settings | default dict)) | fromJson -}}
    {{- $values = include "wherewhen.variant" (list $values (dict "enabled" true "settings" $settings)) | fromJson -}}
  {{- end -}}
  {{- /* Mutating webhooks run once, in name order. */ -}}
  {{- $name := printf "%s-%02d-%s" (include "wherewhen.name" $) (int $entry.order) $entry.module -}}
  {{- $path := print "policies." $entry.module -}}
  {{- $before := printf "%s-%02d-%s" (include "wherewhen.name" $) (sub (int $entry.order) 1) $entry.module -}}
  {{- $installs := list (dict "entry" $entry "values" $values "name" $name "guardName" (print $before "-guard") "path" $path) -}}
  {{- range $instance, $own := $values.instances -}}
    {{- $own = include "wherewhen.variant" (list (dict "enabled" true "failurePolicy" $values.failurePolicy) $own) | fromJson -}}
    {{- $installs = append $installs (dict "entry" $entry "values" $own "name" (print $name "-" $instance)
          "guardName" (print $before "-" $instance "-guard") "path" (print $path ".instances." $instance) "instance" $instance) -}}
  {{- end -}}
  {{- range $installs }}{{ if .values.enabled }}{{ include "wherewhen.addInstall" (list $ $catalog $plan .) }}{{ end }}{{ end -}}
{{- end -}}
{{- include "wherewhen.requireRoom" $plan.policies -}}
{{- toJson $plan -}}
{{- end -}}

{{/* (list POLICIES): Kubewarden puts them all into one ConfigMap, and past its limit keeps the old ones running. */}}
{{- define "wherewhen.requireRoom" -}}
{{- $bytes := 0 -}}
{{- range . -}}
  {{- $bytes = add $bytes 512 (pick .spec "module" "settings" "contextAwareResources" | toJson | len) -}}
{{- end -}}
{{- if gt $bytes 1048576 -}}
  {{- fail (printf "the policies' settings come to %d bytes, and a policy server holds at most 1048576 (1 MiB); `verify` counts a policy's twice. Move rules or targets into objects, or split the release" $bytes) -}}
{{- end -}}
{{- end -}}
