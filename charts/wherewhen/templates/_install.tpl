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
{{- if and $entry.keepsRecords $install.instance -}}
  {{- $settings = set $settings "instance" ($settings.instance | default $install.instance) -}}
{{- end -}}
{{- /* The write that removes such a label is the last that the policy sees, so it must know to let go. */ -}}
{{- if and $entry.keepsRecords $values.objectSelector -}}
  {{- $settings = set $settings "objectSelector" ($settings.objectSelector | default $values.objectSelector) -}}
{{- end -}}

{{- /* Draining changes only the settings: what was sent is what there is to restore, and the old pods still read. */ -}}
{{- $needs := include "wherewhen.needs" (list $ $catalog $install $settings) | fromJson -}}
{{- if and $needs.usesCalendars $.Values.calendars -}}
  {{- $calendars := $settings.calendars | default list -}}
  {{- $own := list -}}
  {{- range $calendars }}{{ $own = append $own .name }}{{ end -}}
  {{- range $.Values.calendars }}{{ if not (has .name $own) }}{{ $calendars = append $calendars . }}{{ end }}{{ end -}}
  {{- $settings = set $settings "calendars" $calendars -}}
{{- end -}}
{{- $reach := dict "resources" (include "wherewhen.resources" (list $catalog $install $needs) | fromJsonArray)
      "namespaces" (include "wherewhen.namespaces" (list $entry $needs $settings) | fromJsonArray) -}}
{{- with $needs.stamped }}{{ $_ := set $reach "stamped" . }}{{ end -}}
{{- if or $.Values.drain $values.drain -}}
  {{- range $entry.drained }}{{ $settings = omit $settings . }}{{ end -}}
{{- end -}}
{{- $mutating := not $needs.onlyChecks -}}
{{- $isWoken := and $entry.keepsRecords $mutating -}}

{{- /* What the settings no longer reach is sent for one more revision, which restores it. */ -}}
{{- $resources := $reach.resources -}}
{{- $namespaces := $reach.namespaces -}}
{{- $stamped := $needs.stamped -}}
{{- /* But a kind that only the settings describe cannot be restored without them, so the hook must miss it. */ -}}
{{- range $needs.named }}{{ $_ := set $reach "resources" (without $reach.resources .) }}{{ end -}}
{{- with and $isWoken (get $plan.installed.policies $install.name | default dict).reach -}}
  {{- $resources = concat $resources (.resources | default list) | uniq | sortAlpha -}}
  {{- $stamped = concat $stamped (.stamped | default list) | default list -}}
  {{- $namespaces = and $namespaces .namespaces (concat $namespaces .namespaces | uniq | sortAlpha) -}}
{{- end -}}

{{- $reads := list -}}
{{- $watched := list -}}
{{- range $read := $needs.reads -}}
  {{- $isNeeded := empty $read.ifSent -}}
  {{- range $read.ifSent }}{{ $isNeeded = or $isNeeded (has . $resources) }}{{ end -}}
  {{- if $isNeeded }}{{ $reads = append $reads $read }}{{ end -}}
  {{- if and $isNeeded $read.isWatched }}{{ $watched = append $watched $read.resource }}{{ end -}}
{{- end -}}
{{- $_ := set $plan "reads" (concat $plan.reads $reads | default list) -}}

{{- $main := dict "name" $install.name "mutating" $mutating "audit" $entry.audit "settings" $settings "reads" $reads
      "mutatesByDefault" (not (include "wherewhen.needs" (list $ $catalog $install dict) | fromJson).onlyChecks)
      "resources" $resources "namespaces" $namespaces "objectSelector" $values.objectSelector "matchConditions" $values.matchConditions
      "onCreateOnly" (empty $needs.sentUpdates | ternary ($entry.sent.onCreateOnly | default list) list) -}}
{{- $others := list -}}

{{- if and $values.verify $mutating -}}
  {{- $others = append $others (dict "name" "verify" "mutating" false "mutatesByDefault" false "isTwin" true "settings" (set (deepCopy $settings) "mode" "verify")) -}}
{{- end -}}
{{- range $needs.companions -}}
  {{- $fewer := $settings -}}
  {{- range .omits }}{{ $fewer = omit $fewer . }}{{ end -}}
  {{- if $entry.keepsRecords }}{{ $fewer = set (deepCopy $fewer) "objectSelector" .objectSelector }}{{ end -}}
  {{- $others = append $others (dict "name" .suffix "settings" $fewer "reads" list "resources" .resources "objectSelector" .objectSelector "namespaces" list) -}}
{{- end -}}
{{- if and $namespaces $entry.sent.reach.alwaysChecked -}}
  {{- $others = append $others (dict "name" "anywhere" "settings" (omit $settings $entry.sent.reach.rules) "reads" list "audit" false "resources" $entry.sent.reach.alwaysChecked "namespaces" list) -}}
  {{- range $entry.sent.reach.alwaysChecked }}{{ $_ = set $main "resources" (without $main.resources .) }}{{ end -}}
{{- end -}}
{{- /* Rule objects must be checked wherever they are read from, whatever narrows the workloads. */ -}}
{{- if and $needs.ruleResources (or $needs.ruleNamespace $values.objectSelector $values.matchConditions) -}}
  {{- $others = append $others (dict "name" "rules" "settings" (omit $settings "objectSelector") "audit" false "resources" $needs.ruleResources
        "objectSelector" nil "matchConditions" nil "onlyIn" $needs.ruleNamespace "isWoken" $isWoken) -}}
{{- else -}}
  {{- $_ = set $main "resources" (concat $main.resources $needs.ruleResources | uniq) -}}
{{- end -}}

{{- include "wherewhen.addPolicy" (list $ $catalog $plan $install (include "wherewhen.variant" (list $main (dict "isWoken" $isWoken "reach" $reach)) | fromJson)) -}}
{{- range $others -}}
  {{- $_ = set . "name" (print $install.name "-" .name) -}}
  {{- include "wherewhen.addPolicy" (list $ $catalog $plan $install (include "wherewhen.variant" (list $main .) | fromJson)) -}}
{{- end -}}
{{- with include "wherewhen.guard" (list $ $catalog $install $settings $resources) -}}
  {{- $guard := include "wherewhen.variant" (list $main (fromJson .)) | fromJson -}}
  {{- $failingClosed := include "wherewhen.variant" (list $values (dict "failurePolicy" "Fail")) | fromJson -}}
  {{- include "wherewhen.addPolicy" (list $ $catalog $plan (set (deepCopy $install) "values" $failingClosed) $guard) -}}
{{- end -}}
{{- if $isWoken -}}
  {{- $_ = set $plan.waker "resources" (concat $plan.waker.resources ($entry.sent.withRecords | default $resources) $stamped $watched | uniq) -}}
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

{{/* (list ENTRY NEEDS SETTINGS): the only namespaces that the settings can reach, as a JSON list. Empty for all. */}}
{{- define "wherewhen.namespaces" -}}
{{- $needs := index . 1 -}}
{{- $settings := last . -}}
{{- $namespaces := list -}}
{{- with (first .).sent.reach -}}
  {{- $isConfined := true -}}
  {{- range .everywhereWith }}{{ if get $settings . }}{{ $isConfined = false }}{{ end }}{{ end -}}
  {{- if $needs.ruleResources -}}
    {{- with $needs.ruleNamespace }}{{ $namespaces = list (include "wherewhen.text" .) }}{{ else }}{{ $isConfined = false }}{{ end -}}
  {{- end -}}
  {{- range get $settings .rules | default list | compact -}}
    {{- range .namespaces }}{{ $namespaces = append $namespaces (include "wherewhen.text" .) }}{{ else }}{{ $isConfined = false }}{{ end -}}
  {{- end -}}
  {{- if not $isConfined }}{{ $namespaces = list }}{{ end -}}
{{- end -}}
{{- $namespaces | uniq | sortAlpha | default list | toJson -}}
{{- end -}}

{{/* (list INSTALL SETTINGS) */}}
{{- define "wherewhen.requireOneOf" -}}
{{- $install := first . -}}
{{- $settings := last . -}}
{{- $isGiven := empty $install.entry.needsOneOf -}}
{{- range $install.entry.needsOneOf }}{{ $isGiven = or $isGiven (not (kindIs "invalid" (index $settings .))) }}{{ end -}}
{{- if not $isGiven }}{{ fail (printf "%s.settings needs %s" $install.path (join " or " $install.entry.needsOneOf)) }}{{ end -}}
{{- end -}}
