{{/*
A policy that fails open gets a guard: the same module, just before it, as a webhook that fails closed. The guard is
sent only a write that loses the stored record and keeps a value that the record is about, as `kubectl rollout undo`
does at night. So while the policy server is away, that write is refused, and every other one passes.
*/}}

{{/* (list $ CATALOG INSTALL SETTINGS RESOURCES): how the guard differs from its policy, as JSON. Nothing, if it has none. */}}
{{- define "wherewhen.guard" -}}
{{- $ := first . -}}
{{- $install := index . 2 -}}
{{- $settings := index . 3 -}}
{{- $values := $install.values -}}
{{- $isWanted := ne (toString $values.guard) "false" -}}
{{- $failsOpen := and (eq $values.failurePolicy "Ignore") (ne ($values.mode | default "") "monitor") -}}
{{- if and $install.entry.guard $isWanted $failsOpen -}}
  {{- $instance := include "wherewhen.text" $settings.instance -}}
  {{- $key := print $install.entry.guard.record (and $instance ".") $instance | toJson -}}
  {{- $record := printf "oldObject.metadata.annotations[%s]" $key -}}
  {{- $hadRecord := printf "oldObject != null && has(oldObject.metadata.annotations) && %s in oldObject.metadata.annotations" $key -}}
  {{- $keepsRecord := printf "has(object.metadata.annotations) && %s in object.metadata.annotations && object.metadata.annotations[%s] == %s" $key $key $record -}}
  {{- with include "wherewhen.keepsHeldValue" (append . $record) | fromJsonArray -}}
    {{- $condition := dict "name" "wherewhen.policy/loses-a-record" "expression" (printf "%s &&\n!(%s) && (\n%s)" $hadRecord $keepsRecord (join " ||\n" .)) -}}
    {{- dict "name" $install.guardName "settings" (set (pick $settings "instance") "onlyKeepRecords" true) "reads" list
          "requirement" nil "onUpdateOnly" (list "pods")
          "matchConditions" (append ($values.matchConditions | default list) $condition) | toJson -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* (list $ CATALOG INSTALL SETTINGS RESOURCES RECORD): a CEL test for each value that may be held, as a JSON list. */}}
{{- define "wherewhen.keepsHeldValue" -}}
{{- $ := first . -}}
{{- $catalog := index . 1 -}}
{{- $settings := index . 3 -}}
{{- $resources := index . 4 -}}
{{- $record := last . -}}
{{- $fields := list -}}
{{- $tests := list -}}
{{- range $value := (index . 2).entry.guard.values -}}
  {{- if $value.annotations -}}
    {{- $tests = append $tests (printf `has(object.metadata.annotations) && object.metadata.annotations.exists(key, %s.contains('"' + key + '":') && key in oldObject.metadata.annotations && oldObject.metadata.annotations[key] == object.metadata.annotations[key])` $record) -}}
  {{- else if $value.list -}}
    {{- range $item := get $settings $value.list | default list | compact -}}
      {{- range $value.keys -}}
        {{- $path := $item -}}
        {{- range splitList "." . }}{{ $path = get ($path | default dict) . }}{{ end -}}
        {{- if $path -}}
          {{- $fields = append $fields (dict "resource" (include "wherewhen.resourceOfKind" (list $ $catalog $item)) "path" $path) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- else if has $value.resource $resources -}}
    {{- $fields = append $fields $value -}}
  {{- end -}}
{{- end -}}
{{- range $fields -}}
  {{- $resource := splitn "." 2 .resource -}}
  {{- $test := printf "request.resource.resource == %s && request.resource.group == %s" (toJson $resource._0) (toJson ($resource._1 | default "")) -}}
  {{- with .entry }}{{ $test = printf "%s && %s.contains(%s)" $test $record (toJson .) }}{{ end -}}
  {{- $steps := include "wherewhen.celSteps" (regexFindAll `\["[^"]*"\]|\[[^\]]*\]|[A-Za-z0-9_-]+` .path -1) -}}
  {{- $tests = append $tests (printf "%s && [object]%s == [oldObject]%s" $test $steps $steps) -}}
{{- end -}}
{{- toJson $tests -}}
{{- end -}}

{{/* (list STEP...): CEL that takes a list of objects to the list of their values at a path. It is empty for an absent one. */}}
{{- define "wherewhen.celSteps" -}}
{{- if . -}}
  {{- $step := first . -}}
  {{- $further := include "wherewhen.celSteps" (rest .) -}}
  {{- if eq $step "[*]" -}}
    .map(x, type(x) == list, x.map(item, [item]{{ $further }}))
  {{- else if regexMatch `^\[[^"]` $step -}}
    {{- $item := trimAll "[]" $step | splitn "=" 2 -}}
    .map(x, type(x) == list, x.filter(item, type(item) == map && {{ toJson $item._0 }} in item && string(item[{{ toJson $item._0 }}]) == {{ toJson ($item._1 | default "") }})).map(x, size(x) > 0, x[0]){{ $further }}
  {{- else if regexMatch `^[0-9]{1,9}$` $step -}}
    .map(x, type(x) == list ? size(x) > {{ atoi $step }} : type(x) == map && {{ toJson $step }} in x, type(x) == list ? x[{{ atoi $step }}] : x[{{ toJson $step }}]){{ $further }}
  {{- else -}}
    {{- $key := trimPrefix `["` $step | trimSuffix `"]` | toJson -}}
    .map(x, type(x) == map && {{ $key }} in x, x[{{ $key }}]){{ $further }}
  {{- end -}}
{{- end -}}
{{- end -}}
