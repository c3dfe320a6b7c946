{{/* (list $ CATALOG PLAN INSTALL): adds one install of a policy to the plan, with the policies that go with it. */}}
{{- define "wherewhen.addInstall" -}}
{{- $ := first . -}}
{{- $catalog := index . 1 -}}
{{- $plan := index . 2 -}}
{{- $install := last . -}}
{{- $entry := $install.entry -}}
{{- $values := $install.values -}}

{{- $settings := deepCopy ($values.settings | default dict) -}}
{{- include "wherewhen.requireOneOf" (list $install $settings) -}}
{{- range $settings.rules | default list | compact }}{{ include "wherewhen.listRemovals" . }}{{ end -}}
{{- if and $entry.keepsRecords $install.instance -}}
  {{- $settings = set $settings "instance" ($settings.instance | default $install.instance) -}}
{{- end -}}
{{- /* The write that removes such a label is the last that the policy sees, so it must know to let go. */ -}}
{{- if and $entry.keepsRecords $values.objectSelector -}}
  {{- $settings = set $settings "objectSelector" ($settings.objectSelector | default $values.objectSelector) -}}
{{- end -}}

{{- /* Draining changes only the settings: the policy is still sent all that it has to restore. */ -}}
{{- $needs := include "wherewhen.needs" (list $ $catalog $install $settings) | fromJson -}}
{{- if and $needs.usesCalendars $.Values.calendars -}}
  {{- $calendars := $settings.calendars | default list -}}
  {{- $own := list -}}
  {{- range $calendars }}{{ $own = append $own .name }}{{ end -}}
  {{- range $.Values.calendars }}{{ if not (has .name $own) }}{{ $calendars = append $calendars . }}{{ end }}{{ end -}}
  {{- $settings = set $settings "calendars" $calendars -}}
{{- end -}}
{{- $resources := include "wherewhen.resources" (list $catalog $install $needs) | fromJsonArray -}}
{{- $namespaces := include "wherewhen.namespaces" (list $entry $needs $settings) | fromJsonArray -}}
{{- $requirement := and (not $namespaces) (include "wherewhen.commonRequirement" (list $entry $needs $settings)) | default "{}" | fromJson -}}
{{- if or $.Values.drain $values.drain -}}
  {{- range $entry.drained }}{{ $settings = omit $settings . }}{{ end -}}
{{- end -}}
{{- $mutating := not $needs.onlyChecks -}}
{{- $isWoken := and $entry.keepsRecords $mutating -}}

{{- $reads := list -}}
{{- $watched := list -}}
{{- range $read := $needs.reads -}}
  {{- $isNeeded := empty $read.ifSent -}}
  {{- range $read.ifSent }}{{ $isNeeded = or $isNeeded (has . $resources) }}{{ end -}}
  {{- if $isNeeded }}{{ $reads = append $reads $read }}{{ end -}}
  {{- if and $isNeeded $read.isWatched }}{{ $watched = append $watched $read.resource }}{{ end -}}
{{- end -}}

{{- $main := dict "name" $install.name "mutating" $mutating "audit" $entry.audit "settings" $settings "reads" $reads
      "mutatesByDefault" (not (include "wherewhen.needs" (list $ $catalog $install dict) | fromJson).onlyChecks)
      "resources" $resources "namespaces" $namespaces "requirement" $requirement
      "objectSelector" $values.objectSelector "matchConditions" $values.matchConditions
      "onCreateOnly" (empty $needs.sentUpdates | ternary ($entry.sent.onCreateOnly | default list) list) -}}
{{- with $entry.gate }}{{ include "wherewhen.addGate" (list $ . $main) }}{{ end -}}
{{- $others := list -}}

{{- if and $values.verify $mutating -}}
  {{- $verifying := dict "name" "verify" "mutating" false "mutatesByDefault" false "isVerifying" true "settings" (set (deepCopy $settings) "mode" "verify") -}}
  {{- if include "wherewhen.hasHooks" $ -}}
    {{- /* The hooks hold this Lease while new settings roll out. */ -}}
    {{- $lease := dict "namespace" $.Release.Namespace "name" (print (include "wherewhen.name" $) "-upgrade") -}}
    {{- $read := merge (dict "apiVersion" "coordination.k8s.io/v1" "kind" "Lease" "resource" "leases.coordination.k8s.io" "verbs" (list "get")) $lease -}}
    {{- $_ := set $verifying.settings "pausedBy" $lease -}}
    {{- $_ = set $verifying "reads" (append $reads $read) -}}
  {{- end -}}
  {{- $others = append $others $verifying -}}
{{- end -}}
{{- range $needs.companions -}}
  {{- $fewer := $settings -}}
  {{- range .omits }}{{ $fewer = omit $fewer . }}{{ end -}}
  {{- if $entry.keepsRecords }}{{ $fewer = set (deepCopy $fewer) "objectSelector" .objectSelector }}{{ end -}}
  {{- $others = append $others (dict "name" .suffix "settings" $fewer "reads" list "resources" .resources "objectSelector" .objectSelector "namespaces" list "requirement" nil) -}}
{{- end -}}
{{- if and (or $namespaces $requirement) $entry.sent.reach.alwaysChecked -}}
  {{- $others = append $others (dict "name" "anywhere" "settings" (omit $settings $entry.sent.reach.rules "pausedBy") "reads" list "audit" false "resources" $entry.sent.reach.alwaysChecked "namespaces" list "requirement" nil) -}}
  {{- range $entry.sent.reach.alwaysChecked }}{{ $_ := set $main "resources" (without $main.resources .) }}{{ end -}}
{{- end -}}
{{- if and $requirement $isWoken -}}
  {{- $others = append $others (include "wherewhen.forUnselected" (list $entry $needs $main) | fromJson) -}}
{{- end -}}
{{- /* Rule objects must be checked wherever they are read from, whatever narrows the workloads. */ -}}
{{- if and $needs.ruleResources (or $needs.ruleNamespace $requirement $values.objectSelector $values.matchConditions) -}}
  {{- $others = append $others (dict "name" "rules" "settings" (omit $settings "objectSelector") "audit" false "resources" $needs.ruleResources
        "objectSelector" nil "matchConditions" nil "requirement" nil "onlyIn" $needs.ruleNamespace "isWoken" $isWoken) -}}
{{- else -}}
  {{- $_ := set $main "resources" (concat $main.resources $needs.ruleResources | uniq) -}}
{{- end -}}

{{- include "wherewhen.addPolicy" (list $ $catalog $plan $install (include "wherewhen.variant" (list $main (dict "isWoken" $isWoken "stamped" $needs.stamped)) | fromJson)) -}}
{{- range $others -}}
  {{- $_ := set . "name" (print $install.name "-" .name) -}}
  {{- include "wherewhen.addPolicy" (list $ $catalog $plan $install (include "wherewhen.variant" (list $main .) | fromJson)) -}}
{{- end -}}
{{- with include "wherewhen.guard" (list $ $catalog $install $settings $resources) -}}
  {{- $guard := include "wherewhen.variant" (list $main (fromJson .)) | fromJson -}}
  {{- $failingClosed := include "wherewhen.variant" (list $values (dict "failurePolicy" "Fail")) | fromJson -}}
  {{- include "wherewhen.addPolicy" (list $ $catalog $plan (set (deepCopy $install) "values" $failingClosed) $guard) -}}
{{- end -}}
{{- if $isWoken -}}
  {{- $_ := set $plan.waker "resources" (concat $plan.waker.resources ($entry.sent.withRecords | default $resources) $needs.stamped $watched | uniq) -}}
  {{- $_ = set $plan.waker "rules" (concat $plan.waker.rules $needs.ruleResources | uniq | default list) -}}
  {{- if not $needs.ruleNamespace }}{{ $_ = set $plan "teamRules" (concat $plan.teamRules $needs.ruleResources | uniq | default list) }}{{ end -}}
{{- end -}}
{{- end -}}

{{/* (list CATALOG INSTALL NEEDS): the resources that the policy acts on, as a JSON list. */}}
{{- define "wherewhen.resources" -}}
{{- $catalog := first . -}}
{{- $install := index . 1 -}}
{{- $resources := concat (last .).resources ($install.entry.sent.always | default list) | default list -}}
{{- range $install.values.resources -}}
  {{- $resources = append $resources (include "wherewhen.qualified" (list $catalog $install .)) -}}
{{- end -}}
{{- /* With no rules, anything may need restoring. */ -}}
{{- $resources = $resources | default $install.entry.sent.otherwise -}}
{{- if not $resources -}}
  {{- fail (printf "%s.resources is required: list what the policy is to be sent, such as namespaces or applications.argoproj.io" $install.path) -}}
{{- end -}}
{{- $resources | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/* (list INSTALL SETTINGS) */}}
{{- define "wherewhen.requireOneOf" -}}
{{- $install := first . -}}
{{- $settings := last . -}}
{{- $isGiven := empty $install.entry.needsOneOf -}}
{{- range $install.entry.needsOneOf }}{{ $isGiven = or $isGiven (not (kindIs "invalid" (index $settings .))) }}{{ end -}}
{{- if not $isGiven }}{{ fail (printf "%s.settings needs %s" $install.path (join " or " $install.entry.needsOneOf)) }}{{ end -}}
{{- end -}}

{{/* RULE: moves each null in its `set` to its list `remove`, since kubectl apply and Argo CD would drop the null. */}}
{{- define "wherewhen.listRemovals" -}}
{{- $rule := . -}}
{{- range $name, $value := .set -}}
  {{- if kindIs "invalid" $value -}}
    {{- $_ := set $rule "remove" (append ($rule.remove | default list) $name) -}}
    {{- $_ = unset $rule.set $name -}}
  {{- end -}}
{{- end -}}
{{- end -}}
