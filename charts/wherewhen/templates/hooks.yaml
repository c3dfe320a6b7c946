{{- $plan := include "wherewhen.plan" . | fromJson }}
{{- if and (or $plan.policies $plan.installed.policies) (include "wherewhen.hasHooks" .) }}
{{- $release := include "wherewhen.name" . }}
{{- $name := print $release "-hooks" }}
{{- $stages := dict "before" "pre-install,pre-upgrade,pre-rollback" "after" "post-install,post-upgrade,post-rollback" "uninstall" "pre-delete" }}
{{- /* What the Jobs need exists only while one of them runs. */}}
{{- $support := dict "helm.sh/hook" (values $stages | sortAlpha | join ",") "helm.sh/hook-weight" "-1"
      "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" | toYaml }}

{{- /* The names that this release's policies have, may have had, or may have left a webhook under. */}}
{{- $names := keys $plan.installed.policies }}
{{- range $plan.policies }}{{ $names = concat $names .aliases }}{{ end }}
{{- range (.Files.Get "files/catalog.yaml" | fromYaml).policies }}
{{- $names = append $names (printf "%s-%02d-%s" $release (int .order) .module) }}
{{- end }}
{{- $names = $names | uniq | sortAlpha }}
{{- $webhooks := list }}
{{- range $names }}{{ $webhooks = concat $webhooks (list (print "clusterwide-" .) (print "kw.cap." .)) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "hooks") | nindent 2 }}
  annotations:
    {{- $support | nindent 4 }}
data:
  plan.json: {{ dict "release" .Release.Name "names" $names "policies" $plan.policies | toJson | toJson }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "hooks") | nindent 2 }}
  annotations:
    {{- $support | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}
  annotations:
    {{- $support | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}], verbs: [get]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list]}
  - {apiGroups: [policies.kubewarden.io], resources: [clusteradmissionpolicies], verbs: [list]}
  - apiGroups: [policies.kubewarden.io]
    resources: [clusteradmissionpolicies]
    resourceNames: {{ toJson $names }}
    verbs: [patch, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: {{ toJson $webhooks }}
    verbs: [delete]
{{- /* The waker's role, as it is when the Job runs, reaches the objects that may hold baselines. */}}
{{- range $role := list "hooks" "waker" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-as-{{ $role }}
  labels:
    {{- include "wherewhen.labels" $ | nindent 4 }}
  annotations:
    {{- $support | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $release }}-{{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- range $stage, $events := $stages }}
{{- $args := list (print "--hook=" $stage) (printf "--hook-plan=%s/%s" $.Release.Namespace $name)
      (print "--hook-timeout=" (($.Values.hooks | default dict).timeout | default "4m")) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "wherewhen.wakerMetadata" (list $ $stage) | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      {{- include "wherewhen.wakerPod" (list $ "hooks" $args) | nindent 6 }}
{{- end }}
{{- end }}
