{{/*
The one place where values become policies. Webhook rules, contextAwareResources and all RBAC are
rendered from this plan, so they cannot disagree. As JSON:
  policies: [{name, module, mutating, audit, settings, resources, onCreateOnly, objectSelector, reads}]
  reads:    [{apiVersion, kind, resource, verbs, namespace, name}]
  versions: {RESOURCE: VERSION}
  waker:    {resources, rules, policies}
*/}}
{{- define "wherewhen.plan" -}}
{{- $catalog := .Files.Get "files/catalog.yaml" | fromYaml -}}
{{- $plan := dict "policies" list "reads" list "versions" $catalog.versions "waker" (dict "resources" list "rules" list "policies" list) -}}
{{- range $entry := $catalog.policies -}}
{{- $values := get $.Values.policies $entry.module -}}
{{- if $values.enabled -}}
  {{- $settings := deepCopy ($values.settings | default dict) -}}
  {{- /* The write that removes such a label is the last that the policy sees, so it must know to let go. */ -}}
  {{- if and $entry.keepsRecords $values.objectSelector -}}
    {{- $settings = set $settings "objectSelector" ($settings.objectSelector | default $values.objectSelector) -}}
  {{- end -}}
  {{- $needs := include "wherewhen.needs" (list $ $catalog $entry $settings) | fromJson -}}

  {{- /* Draining keeps the resources, which are what there is to restore. */ -}}
  {{- $resources := include "wherewhen.resources" (list $ $catalog $entry $needs) | fromJsonArray -}}
  {{- $ruleResources := $needs.ruleResources -}}
  {{- include "wherewhen.requireOneOf" (list $entry $settings) -}}
  {{- if $.Values.drain -}}
    {{- range $entry.drained }}{{ $settings = omit $settings . }}{{ end -}}
    {{- $needs = include "wherewhen.needs" (list $ $catalog $entry $settings) | fromJson -}}
  {{- end -}}
  {{- $reads := list -}}
  {{- range $needs.reads }}{{ if or (not .ifSent) (has .ifSent $resources) }}{{ $reads = append $reads . }}{{ end }}{{ end -}}
  {{- $_ := set $plan "reads" (concat $plan.reads $reads | default list) -}}

  {{- /* Mutating webhooks run once, in name order. */ -}}
  {{- $name := printf "%s-%02d-%s" (include "wherewhen.name" $) (int $entry.order) $entry.module -}}
  {{- $mutating := not $needs.onlyChecks -}}
  {{- $policy := dict "name" $name "module" $entry.module "mutating" $mutating "audit" $entry.audit "settings" $settings "reads" $reads
        "resources" (concat $resources $ruleResources | uniq) "onCreateOnly" (empty $needs.sentUpdates | ternary ($entry.sent.onCreateOnly | default list) list)
        "objectSelector" $values.objectSelector -}}
  {{- $policies := list $policy -}}
  {{- if and $values.verify $mutating -}}
    {{- $twin := dict "name" (print $name "-verify") "mutating" false "settings" (set (deepCopy $settings) "mode" "verify") -}}
    {{- $policies = append $policies (include "wherewhen.variant" (list $policy $twin) | fromJson) -}}
  {{- end -}}
  {{- range $needs.companions -}}
    {{- $fewer := $settings -}}
    {{- range .omits }}{{ $fewer = omit $fewer . }}{{ end -}}
    {{- if $entry.keepsRecords }}{{ $fewer = set (deepCopy $fewer) "objectSelector" .objectSelector }}{{ end -}}
    {{- $companion := dict "name" (print $name "-" .suffix) "settings" $fewer "reads" list "resources" .resources "objectSelector" .objectSelector -}}
    {{- $policies = append $policies (include "wherewhen.variant" (list $policy $companion) | fromJson) -}}
  {{- end -}}
  {{- $_ = set $plan "policies" (concat $plan.policies $policies) -}}

  {{- if and $entry.keepsRecords $mutating -}}
    {{- $_ = set $plan.waker "resources" (concat $plan.waker.resources ($entry.sent.withRecords | default $resources) | uniq) -}}
    {{- $_ = set $plan.waker "rules" (concat $plan.waker.rules $ruleResources | default list) -}}
    {{- $_ = set $plan.waker "policies" (append $plan.waker.policies $name) -}}
  {{- end -}}
{{- end -}}
{{- end -}}
{{- toJson $plan -}}
{{- end -}}

{{/* (list POLICY CHANGES): a copy with some members replaced. Sprig's merges would mix the settings. */}}
{{- define "wherewhen.variant" -}}
{{- $copy := deepCopy (first .) -}}
{{- range $key, $value := last . }}{{ $_ := set $copy $key $value }}{{ end -}}
{{- toJson $copy -}}
{{- end -}}

{{/* (list $ CATALOG ENTRY NEEDS): the resources that the policy acts on, as a JSON list. */}}
{{- define "wherewhen.resources" -}}
{{- $ := first . -}}
{{- $catalog := index . 1 -}}
{{- $entry := index . 2 -}}
{{- $resources := concat (last .).resources ($entry.sent.always | default list) | default list -}}
{{- range (get $.Values.policies $entry.module).resources -}}
  {{- $resources = append $resources (include "wherewhen.qualified" (list $ $catalog $entry.module .)) -}}
{{- end -}}
{{- /* With no rules, anything may need restoring. */ -}}
{{- $resources = $resources | default $entry.sent.otherwise -}}
{{- if not $resources -}}
  {{- fail (printf "policies.%s.resources is required: list what the policy is to be sent, such as namespaces or applications.argoproj.io" $entry.module) -}}
{{- end -}}
{{- $resources | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/* (list ENTRY SETTINGS) */}}
{{- define "wherewhen.requireOneOf" -}}
{{- $entry := first . -}}
{{- $settings := last . -}}
{{- $isGiven := empty $entry.needsOneOf -}}
{{- range $entry.needsOneOf }}{{ $isGiven = or $isGiven (not (kindIs "invalid" (index $settings .))) }}{{ end -}}
{{- if not $isGiven }}{{ fail (printf "policies.%s.settings needs %s" $entry.module (join " or " $entry.needsOneOf)) }}{{ end -}}
{{- end -}}
