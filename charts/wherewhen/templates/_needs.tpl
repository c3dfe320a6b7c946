{{/*
(list $ CATALOG INSTALL SETTINGS): what these settings call for, by the `needs` of the policy's entry in
files/catalog.yaml. As JSON:
  {resources, stamped, ruleResources, ruleNamespace, onlyChecks, sentUpdates, usesCalendars, companions, reads: [{apiVersion, kind, resource, verbs, namespace, name, ifSent, isWatched}]}
*/}}
{{- define "wherewhen.needs" -}}
{{- $ := first . -}}
{{- $catalog := index . 1 -}}
{{- $install := index . 2 -}}
{{- $settings := last . -}}
{{- $found := dict "resources" list "stamped" list "ruleResources" list "onlyChecks" false "companions" list "reads" list -}}
{{- range $need := $install.entry.needs -}}
  {{- $holders := list $settings -}}
  {{- range $step := splitList "." $need.in | compact -}}
    {{- $inner := list -}}
    {{- range $holders -}}
      {{- if eq $step "*" }}{{ $inner = concat $inner . }}{{ else if get . $step }}{{ $inner = append $inner (get . $step) }}{{ end -}}
    {{- end -}}
    {{- $holders = $inner | default list | compact -}}
  {{- end -}}

  {{- $then := $need.then -}}
  {{- range $holder := $holders -}}
    {{- $value := get $holder $need.key -}}
    {{- if include "wherewhen.holds" (list $need $value) -}}
      {{- $sent := $then.sent | default list -}}
      {{- if $then.sentAsListed -}}
        {{- range $value }}{{ $sent = append $sent (include "wherewhen.qualified" (list $catalog $install (toString .))) }}{{ end -}}
      {{- end -}}
      {{- if $then.sentNamed -}}
        {{- $sent = append $sent (include "wherewhen.resourceOfKind" (list $ $catalog $holder)) -}}
      {{- end -}}
      {{- $_ := set $found "resources" (concat $found.resources $sent | uniq) -}}
      {{- if $then.onlyChecks }}{{ $_ = set $found "onlyChecks" true }}{{ end -}}
      {{- if $then.sentUpdates }}{{ $_ = set $found "sentUpdates" true }}{{ end -}}
      {{- if $then.usesCalendars }}{{ $_ = set $found "usesCalendars" true }}{{ end -}}
      {{- with $then.stamps }}{{ $_ = set $found "stamped" (concat $found.stamped . | uniq) }}{{ end -}}
      {{- with $then.companion }}{{ $_ = set $found "companions" (append $found.companions .) }}{{ end -}}

      {{- if or $then.read $then.beside -}}
        {{- $read := merge (dict "namespace" "" "name" "" "ifSent" ($then.ifSent | default list) "isWatched" ($then.isWatched | default false)) ($then.read | default dict) -}}
        {{- range $then.beside }}{{ $_ = set $read . (include "wherewhen.text" (get $holder .)) }}{{ end -}}
        {{- $_ = set $read "namespace" (trimPrefix "*" $read.namespace) -}}
        {{- $_ = set $read "verbs" (and $then.lists (not $read.name) | empty | ternary (list "get") (list "list" "watch")) -}}
        {{- $_ = set $read "resource" (include "wherewhen.resourceOfKind" (list $ $catalog $read)) -}}
        {{- $_ = set $found "reads" (append $found.reads $read | uniq) -}}
        {{- if $then.holdsRules -}}
          {{- $_ = set $found "ruleResources" (append $found.ruleResources $read.resource) -}}
          {{- $_ = set $found "ruleNamespace" $read.namespace -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $found -}}
{{- end -}}

{{/* (list NEED VALUE): "true", or nothing. */}}
{{- define "wherewhen.holds" -}}
{{- $need := first . -}}
{{- $value := last . -}}
{{- if eq $need.when "set" }}{{ if $value }}true{{ end -}}
{{- else if eq $need.when "unset" }}{{ if not $value }}true{{ end -}}
{{- else if eq $need.when "is" }}{{ if eq (toString $value) $need.text }}true{{ end -}}
{{- else if and $value (eq (hasPrefix (print $need.text "/") (toString $value)) (eq $need.when "inGroup")) }}true
{{- end -}}
{{- end -}}
