{{/*
The one place where settings become needs. Webhook rules, contextAwareResources and all RBAC are
rendered from this plan, so they cannot disagree. As JSON:
  policies: [{name, module, mutating, audit, settings, resources, objectSelector, reads}]
  reads:    [{apiVersion, kind, resource, verbs, namespace, name}]
  waker:    {resources, rules, policies}
*/}}
{{- define "wherewhen.plan" -}}
{{- $plan := dict "policies" list "reads" list "waker" (dict "resources" list "rules" list "policies" list) -}}
{{- /* Mutating webhooks run once, in name order, and each of these may depend on the ones before it. */ -}}
{{- range $position, $module := list "target-selector" "placement-validator" "affinity-merger" "time-window-annotator" "scheduled-scaler" -}}
{{- $values := get $.Values.policies $module -}}
{{- if $values.enabled -}}
  {{- $settings := deepCopy ($values.settings | default dict) -}}
  {{- $overrides := has $module (list "affinity-merger" "time-window-annotator" "scheduled-scaler") -}}

  {{- /* Draining keeps the resources, which are what there is to restore. */ -}}
  {{- $resources := include "wherewhen.resources" (list $ $module) | fromJsonArray -}}
  {{- $ruleResources := list -}}
  {{- with $settings.rulesFrom }}{{ $ruleResources = list (include "wherewhen.resourceOfKind" (list $ .)) }}{{ end -}}
  {{- if and $.Values.drain $overrides }}{{ $settings = omit $settings "rules" "rulesFrom" "velero" }}{{ end -}}
  {{- $reads := include "wherewhen.reads" (list $ $module $settings $resources) | fromJsonArray -}}
  {{- $_ := set $plan "reads" (concat $plan.reads $reads | default list) -}}

  {{- $name := printf "%s-%d0-%s" (include "wherewhen.name" $) (add1 $position) $module -}}
  {{- $mutating := eq $module "placement-validator" | ternary (eq (toJson $settings.record) "true") (ne (toString $settings.mode) "verify") -}}
  {{- $policy := dict "name" $name "module" $module "mutating" $mutating "audit" (lt $position 3) "settings" $settings "reads" $reads
        "resources" (concat $resources $ruleResources | uniq) "objectSelector" $values.objectSelector -}}
  {{- $policies := list $policy -}}
  {{- if and $values.verify $mutating -}}
    {{- $twin := dict "name" (print $name "-verify") "mutating" false "settings" (set (deepCopy $settings) "mode" "verify") -}}
    {{- $policies = append $policies (include "wherewhen.variant" (list $policy $twin) | fromJson) -}}
  {{- end -}}
  {{- with $settings.velero -}}
    {{- /* A policy of its own, so that no other ConfigMap in the cluster waits for a webhook. */ -}}
    {{- $configMap := dict "name" (print $name "-velero-config") "settings" (omit $settings "rules") "reads" list "resources" (list "configmaps")
          "objectSelector" (dict "matchLabels" (dict "wherewhen.policy/velero-config" "node-agent")) -}}
    {{- $policies = append $policies (include "wherewhen.variant" (list $policy $configMap) | fromJson) -}}
  {{- end -}}
  {{- $_ = set $plan "policies" (concat $plan.policies $policies) -}}

  {{- if and $overrides $mutating -}}
    {{- $woken := eq $module "affinity-merger" | ternary (list "daemonsets.apps") $resources -}}
    {{- $_ = set $plan.waker "resources" (concat $plan.waker.resources $woken | uniq) -}}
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

{{/* (list $ MODULE): the resources that the policy acts on, as a JSON list. */}}
{{- define "wherewhen.resources" -}}
{{- $ := first . -}}
{{- $module := last . -}}
{{- $values := get $.Values.policies $module -}}
{{- $settings := $values.settings | default dict -}}
{{- $names := $values.resources | default list -}}
{{- /* Rule objects may ask for anything, and with no rules anything may need restoring. */ -}}
{{- $takesDefaults := or $settings.rulesFrom (not (or $settings.rules $names)) -}}
{{- if eq $module "affinity-merger" -}}
  {{- $names = list "pods" "daemonsets" "deployments" "statefulsets" "replicasets" "replicationcontrollers" "jobs" "cronjobs" "dataprotectionapplications.oadp.openshift.io" -}}
{{- else if eq $module "time-window-annotator" -}}
  {{- $defaults := list "pods" "deployments" "statefulsets" "daemonsets" -}}
  {{- range $settings.rules }}{{ $names = concat $names (.targetResources | default $defaults) }}{{ end -}}
  {{- if $takesDefaults }}{{ $names = concat $names $defaults }}{{ end -}}
{{- else if eq $module "scheduled-scaler" -}}
  {{- $withTortoise := list "tortoises" "horizontalpodautoscalers" -}}
  {{- range $settings.rules -}}
    {{- $plural := get ($.Files.Get "files/plurals.yaml" | fromYaml) (.targetRefs.kind | default "") -}}
    {{- $names = concat $names (hasKey .targetRefs "tortoiseName" | ternary $withTortoise (list $plural)) -}}
  {{- end -}}
  {{- if hasPrefix "autoscaling.mercari.com/" (dig "rulesFrom" "apiVersion" "" $settings) -}}
    {{- $names = concat $names $withTortoise -}}
  {{- else if $takesDefaults -}}
    {{- $names = concat $names (list "horizontalpodautoscalers" "deployments" "statefulsets") -}}
  {{- end -}}
{{- else if not $names -}}
  {{- fail (printf "policies.%s.resources is required: list what the policy is to be sent, such as namespaces or applications.argoproj.io" $module) -}}
{{- else if and (eq $module "target-selector") (not (or (hasKey $settings "targets") $settings.targetsFrom)) -}}
  {{- fail "policies.target-selector.settings needs targets or targetsFrom" -}}
{{- end -}}
{{- $qualified := list -}}
{{- range uniq $names }}{{ $qualified = append $qualified (include "wherewhen.qualified" (list $ $module .)) }}{{ end -}}
{{- $qualified | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/* (list $ MODULE SETTINGS RESOURCES): what the policy reads from the cluster, as a JSON list. */}}
{{- define "wherewhen.reads" -}}
{{- $ := first . -}}
{{- $settings := index . 2 -}}
{{- $get := list "get" -}}
{{- $list := list "list" "watch" -}}
{{- $reads := list -}}

{{- $needsNamespace := false -}}
{{- $needsTortoise := and $settings.rulesFrom (has "tortoises.autoscaling.mercari.com" (last .)) (eq (index . 1) "scheduled-scaler") -}}
{{- range concat ($settings.rules | default list) ($settings.constraints | default list) -}}
  {{- if .namespaceSelector }}{{ $needsNamespace = true }}{{ end -}}
  {{- if hasKey (.targetRefs | default dict) "tortoiseName" }}{{ $needsTortoise = true }}{{ end -}}
{{- end -}}
{{- range list $settings.tenantFrom $settings.intentFrom $settings.chosenFrom | compact -}}
  {{- if .namespaceLabel }}{{ $needsNamespace = true }}{{ end -}}
{{- end -}}
{{- if $needsNamespace }}{{ $reads = append $reads (dict "apiVersion" "v1" "kind" "Namespace" "verbs" $get) }}{{ end -}}
{{- if $needsTortoise }}{{ $reads = append $reads (dict "apiVersion" "autoscaling.mercari.com/v1beta3" "kind" "Tortoise" "verbs" $get) }}{{ end -}}

{{- with $settings.targetsFrom -}}
  {{- $kind := get ($.Files.Get "files/presets.yaml" | fromYaml) (.preset | default "") | default . -}}
  {{- $reads = append $reads (dict "apiVersion" $kind.apiVersion "kind" $kind.kind "namespace" .namespace "verbs" $list) -}}
{{- end -}}
{{- range $settings.loadFrom }}{{ $reads = append $reads (set (deepCopy .) "verbs" $list) }}{{ end -}}
{{- with $settings.rulesFrom }}{{ $reads = append $reads (set (deepCopy .) "verbs" (empty .name | ternary $list $get)) }}{{ end -}}

{{- range $reads -}}
  {{- $_ := set . "resource" (include "wherewhen.resourceOfKind" (list $ .)) -}}
  {{- $_ = set . "namespace" (include "wherewhen.text" .namespace | trimPrefix "*") -}}
  {{- $_ = set . "name" (include "wherewhen.text" .name) -}}
{{- end -}}
{{- toJson $reads -}}
{{- end -}}

{{/* A name as text. Helm would print the unquoted number 20261225 as 2.0261225e+07. */}}
{{- define "wherewhen.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end -}}
