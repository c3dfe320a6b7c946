{{/* (list $ CATALOG PLAN INSTALL DRAFT): adds one ClusterAdmissionPolicy to the plan. */}}
{{- define "wherewhen.addPolicy" -}}
{{- $ := first . -}}
{{- $plan := index . 2 -}}
{{- $install := index . 3 -}}
{{- $draft := last . -}}
{{- $values := $install.values -}}

{{- $spec := dict "module" (print "registry://" (include "wherewhen.artifact" (list $ $install.entry.module)))
      "policyServer" (include "wherewhen.name" $) "mutating" $draft.mutating "backgroundAudit" $draft.audit
      "failurePolicy" $values.failurePolicy "matchPolicy" "Equivalent" "settings" $draft.settings
      "rules" (include "wherewhen.webhookRules" (list $ (index . 1) $plan.installed $draft) | fromJsonArray) -}}
{{- $grants := list -}}
{{- range $draft.reads }}{{ $grants = append $grants (pick . "apiVersion" "kind") }}{{ end -}}
{{- $timeout := $values.timeoutSeconds | default 10 | int -}}
{{- if gt (int $values.timeoutEvalSeconds) $timeout -}}
  {{- fail (printf "%s.timeoutEvalSeconds may not be more than timeoutSeconds, which is %d" $install.path $timeout) -}}
{{- end -}}
{{- $isMonitoring := eq ($values.mode | default "") "monitor" -}}
{{- /* Kubewarden denies a request that runs out of time. To fail open, the API server must give up first. */ -}}
{{- $optional := dict "timeoutEvalSeconds" ($values.timeoutEvalSeconds | default (and (eq $values.failurePolicy "Ignore") $timeout))
      "timeoutSeconds" $values.timeoutSeconds "mode" (and $isMonitoring "monitor") "contextAwareResources" (uniq $grants)
      "objectSelector" $draft.objectSelector "matchConditions" $draft.matchConditions
      "namespaceSelector" (include "wherewhen.namespaceSelector" (list $ $values $draft) | fromJson)
      "allowInsideAdmissionControllerNamespace" (eq ($draft.onlyIn | default "") $.Values.kubewardenNamespace) -}}
{{- range $key, $value := $optional }}{{ with $value }}{{ $_ := set $spec $key . }}{{ end }}{{ end -}}
{{- /* What is only being watched must not stop writes while the policy server is away. */ -}}
{{- if $isMonitoring }}{{ $_ := set $spec "failurePolicy" "Ignore" }}{{ end -}}

{{- $name := include "wherewhen.policyName" (list $plan.installed.mutating $draft $isMonitoring) -}}
{{- $aliases := include "wherewhen.aliases" $draft.name | fromJsonArray -}}
{{- range $plan.policies -}}
  {{- if or (has .name $aliases) (has $name .aliases) -}}
    {{- fail (printf "%s would be confused with the policy %s; give the instance another name" $install.path .name) -}}
  {{- end -}}
{{- end -}}
{{- $policy := dict "name" $name "aliases" $aliases "spec" $spec "annotations" dict -}}
{{- /* The hooks read these two. */ -}}
{{- if $draft.isVerifying }}{{ $_ := set $policy.annotations "wherewhen.policy/twin" (toJson $spec | sha256sum | trunc 16) }}{{ end -}}
{{- with $draft.stamped }}{{ $_ := set $policy.annotations "wherewhen.policy/reach" (dict "stamped" . | toJson) }}{{ end -}}
{{- /* Without this requirement, the CLI can say why a rule misses a namespace. */ -}}
{{- if and $draft.requirement (not $draft.isForUnselected) -}}
  {{- $_ := set $policy.annotations "wherewhen.policy/derived-requirement" (toJson $draft.requirement) -}}
{{- end -}}
{{- if $draft.isWoken -}}
  {{- $_ := set $plan.waker "policies" (append $plan.waker.policies $name) -}}
{{- end -}}
{{- $_ := set $plan "reads" (concat $plan.reads $draft.reads | default list) -}}
{{- $_ = set $plan "policies" (append $plan.policies $policy) -}}
{{- end -}}

{{/*
(list INSTALLED_NAMES DRAFT IS_MONITORING). Kubewarden leaves the old webhook behind when `mutating` changes
under one name, and refuses a change to monitor mode. So each kind and mode has a name of its own.
*/}}
{{- define "wherewhen.policyName" -}}
{{- $draft := index . 1 -}}
{{- $mode := last . | ternary "-monitor" "" -}}
{{- $plain := print $draft.name $mode -}}
{{- $telling := print $draft.name ($draft.mutating | ternary "-mutate" "-check") $mode -}}
{{- if hasKey (first .) $telling }}{{ $telling }}
{{- else if hasKey (first .) $plain }}{{ eq (get (first .) $plain) $draft.mutating | ternary $plain $telling }}
{{- else }}{{ eq $draft.mutatesByDefault $draft.mutating | ternary $plain $telling }}
{{- end -}}
{{- end -}}

{{/* Every name that wherewhen.policyName can give a draft of this name, as a JSON list. */}}
{{- define "wherewhen.aliases" -}}
{{- $aliases := list -}}
{{- range $kind := list "" "-mutate" "-check" -}}
  {{- $aliases = concat $aliases (list (print $ $kind) (print $ $kind "-monitor")) -}}
{{- end -}}
{{- toJson $aliases -}}
{{- end -}}

{{/* (list $ CATALOG INSTALLED DRAFT), as a JSON list. */}}
{{- define "wherewhen.webhookRules" -}}
{{- $ := first . -}}
{{- $catalog := index . 1 -}}
{{- $isConnected := (index . 2).isConnected -}}
{{- $draft := last . -}}
{{- $rules := list -}}
{{- range $resource := $draft.resources -}}
  {{- /* The API server converts the other versions to a pinned one. */ -}}
  {{- $versions := list (get $catalog.versions $resource | default "*") -}}
  {{- /* The audit scanner skips a rule with "*", and the whole policy if a version is not served. */ -}}
  {{- if and $draft.audit (has "*" $versions) -}}
    {{- with get $catalog.builtInVersions $resource -}}
      {{- $versions = list . -}}
    {{- else -}}
      {{- /* "*" stays, so that the policy is still sent the resource once its CRD has moved on. */ -}}
      {{- $served := get ($.Values.versions | default dict) $resource | default (and $isConnected (include "wherewhen.servedVersion" $resource)) -}}
      {{- with $served }}{{ $versions = prepend $versions . }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- $operations := has $resource $draft.onCreateOnly | ternary (list "CREATE") (list "CREATE" "UPDATE") -}}
  {{- if has $resource ($draft.onUpdateOnly | default list) }}{{ $operations = list "UPDATE" }}{{ end -}}
  {{- if has $resource ($draft.onDeleteToo | default list) }}{{ $operations = append $operations "DELETE" }}{{ end -}}
  {{- range $versions -}}
    {{- $rule := include "wherewhen.groupAndResource" $resource | fromYaml -}}
    {{- $_ := set $rule "apiVersions" (list .) -}}
    {{- $rules = append $rules (set $rule "operations" $operations) -}}
  {{- end -}}
{{- end -}}
{{- toJson $rules -}}
{{- end -}}

{{/* (list $ VALUES DRAFT), as JSON. Kubewarden drops matchLabels from this selector, so everything is an expression. */}}
{{- define "wherewhen.namespaceSelector" -}}
{{- $selector := (index . 1).namespaceSelector | default dict -}}
{{- $draft := last . -}}
{{- $byName := "kubernetes.io/metadata.name" -}}
{{- $expressions := list -}}
{{- if $draft.onlyIn -}}
  {{- $expressions = list (dict "key" $byName "operator" "In" "values" (list $draft.onlyIn)) -}}
{{- else -}}
  {{- with include "wherewhen.excludedNamespaces" (first .) | fromJsonArray -}}
    {{- $expressions = append $expressions (dict "key" $byName "operator" "NotIn" "values" .) -}}
  {{- end -}}
  {{- with $draft.namespaces }}{{ $expressions = append $expressions (dict "key" $byName "operator" "In" "values" .) }}{{ end -}}
  {{- with $draft.requirement }}{{ $expressions = append $expressions . }}{{ end -}}
  {{- range $selector.matchExpressions }}{{ $expressions = append $expressions . }}{{ end -}}
  {{- range $key, $value := $selector.matchLabels -}}
    {{- $expressions = append $expressions (dict "key" $key "operator" "In" "values" (list (include "wherewhen.text" $value))) -}}
  {{- end -}}
{{- end -}}
{{- empty $expressions | ternary dict (dict "matchExpressions" $expressions) | toJson -}}
{{- end -}}
