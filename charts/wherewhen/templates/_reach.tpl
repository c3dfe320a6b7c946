{{/*
A request that no rule can reach is best not sent at all. So a policy's webhook selects only the namespaces that its
rules name, or else those with a label that every rule asks for.

A namespace can lose that label while its objects are held. So the other namespaces get a policy of their own, with no
rules. It is sent only objects that carry one of our annotations, and gives them their owners' values back.
*/}}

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
  {{- /* A webhook's selector takes no pattern. */ -}}
  {{- if or (not $isConfined) (join "," $namespaces | contains "*") }}{{ $namespaces = list }}{{ end -}}
{{- end -}}
{{- $namespaces | uniq | sortAlpha | default list | toJson -}}
{{- end -}}

{{/*
(list ENTRY NEEDS SETTINGS): one requirement that every namespace in the settings' reach meets, as JSON. Nothing, if
there is none. Only one will do, since a selector cannot say that a namespace fails any of several.
*/}}
{{- define "wherewhen.commonRequirement" -}}
{{- $entry := first . -}}
{{- $settings := last . -}}
{{- $selectors := list -}}
{{- /* A gate must see the write that takes a Namespace's label away. */ -}}
{{- with and (not $entry.gate) $entry.sent.reach -}}
  {{- range get $settings .rules | default list | compact }}{{ $selectors = append $selectors (.namespaceSelector | default dict) }}{{ end -}}
  {{- range .everywhereWith }}{{ if get $settings . }}{{ $selectors = append $selectors dict }}{{ end }}{{ end -}}
{{- end -}}
{{- if and $entry.sent.reach (index . 1).ruleResources -}}
  {{- $selectors = append $selectors ($settings.rulesFromNamespaces | default dict) -}}
{{- end -}}

{{- $askedBy := list -}}
{{- range $selectors }}{{ $askedBy = append $askedBy (include "wherewhen.requiredLabels" . | fromJson) }}{{ end -}}
{{- $byValue := list -}}
{{- $byKey := list -}}
{{- range $key, $_ := first $askedBy | default dict -}}
  {{- $isCommon := true -}}
  {{- $takesAnyValue := false -}}
  {{- $values := list -}}
  {{- range $askedBy -}}
    {{- $isCommon = and $isCommon (hasKey . $key) -}}
    {{- with get . $key }}{{ $values = concat $values . }}{{ else }}{{ $takesAnyValue = true }}{{ end -}}
  {{- end -}}
  {{- if and $isCommon $takesAnyValue -}}
    {{- $byKey = append $byKey (dict "key" $key "operator" "Exists") -}}
  {{- else if $isCommon -}}
    {{- $byValue = append $byValue (dict "key" $key "operator" "In" "values" (uniq $values | sortAlpha)) -}}
  {{- end -}}
{{- end -}}
{{- with first $byValue | default (first $byKey) }}{{ toJson . }}{{ end -}}
{{- end -}}

{{/* SELECTOR: the labels that it requires, each with the values that it allows, as JSON. No values stands for any. */}}
{{- define "wherewhen.requiredLabels" -}}
{{- $required := dict -}}
{{- range .matchExpressions | default list | compact -}}
  {{- $key := include "wherewhen.text" .key -}}
  {{- if eq (toString .operator) "In" -}}
    {{- $values := list -}}
    {{- range .values }}{{ $values = append $values (include "wherewhen.text" .) }}{{ end -}}
    {{- $_ := set $required $key $values -}}
  {{- else if and (eq (toString .operator) "Exists") (not (hasKey $required $key)) -}}
    {{- $_ := set $required $key list -}}
  {{- end -}}
{{- end -}}
{{- range $key, $value := .matchLabels }}{{ $_ := set $required $key (list (include "wherewhen.text" $value)) }}{{ end -}}
{{- toJson $required -}}
{{- end -}}

{{/* (list ENTRY NEEDS MAIN): how the policy for the other namespaces differs from the main one, as JSON. */}}
{{- define "wherewhen.forUnselected" -}}
{{- $entry := first . -}}
{{- $needs := index . 1 -}}
{{- $main := last . -}}
{{- $settings := $main.settings -}}
{{- range $entry.drained }}{{ $settings = omit $settings . }}{{ end -}}
{{- $opposite := set (deepCopy $main.requirement) "operator" (eq $main.requirement.operator "In" | ternary "NotIn" "DoesNotExist") -}}
{{- $isAnnotated := dict "name" "wherewhen.policy/is-annotated" "expression"
      "[object, oldObject].exists(one, one != null && has(one.metadata.annotations) && one.metadata.annotations.exists(key, key.startsWith('wherewhen.policy/')))" -}}
{{- dict "name" "unselected" "settings" $settings "audit" false "isWoken" true "stamped" $needs.stamped "requirement" $opposite "isForUnselected" true
      "resources" (concat ($entry.sent.withRecords | default $main.resources) $needs.stamped | uniq | sortAlpha)
      "onUpdateOnly" (list "pods") "matchConditions" (append ($main.matchConditions | default list) $isAnnotated) | toJson -}}
{{- end -}}
