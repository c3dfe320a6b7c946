{{/*
A gate is a policy that changes nothing, and refuses writes for a time. It fails closed, so the API server itself keeps
from it the writes that must never be stopped: Kubernetes' own, the waker's and the hooks'.
*/}}

{{/* (list $ GATE DRAFT): adds to the policy's draft what its gate needs. */}}
{{- define "wherewhen.addGate" -}}
{{- $ := first . -}}
{{- $gate := index . 1 -}}
{{- $draft := last . -}}
{{- $holder := get $draft.settings (first $gate.exemptAccounts) | default dict -}}
{{- $accounts := get $holder (last $gate.exemptAccounts) | default list -}}
{{- $users := list -}}
{{- range list "waker" "hooks" -}}
  {{- $account := print (include "wherewhen.name" $) "-" . -}}
  {{- $accounts = append $accounts (print $.Release.Namespace "/" $account) -}}
  {{- $users = append $users (printf "system:serviceaccount:%s:%s" $.Release.Namespace $account) -}}
{{- end -}}
{{- $_ := set $draft.settings (first $gate.exemptAccounts) (set $holder (last $gate.exemptAccounts) (uniq $accounts)) -}}
{{- $notOurs := dict "name" "wherewhen.policy/not-from-wherewhen" "expression" (printf "!(request.userInfo.username in %s)" (toJson $users)) -}}
{{- $_ = set $draft "matchConditions" (concat ($draft.matchConditions | default list) $gate.conditions (list $notOurs)) -}}
{{- $_ = set $draft "onDeleteToo" $draft.resources -}}
{{- $_ = set $draft "resources" (concat $draft.resources $gate.alsoSent | uniq | sortAlpha) -}}
{{- end -}}
