{{- $plan := include "wherewhen.plan" . | fromJson }}
{{- /* They run with no policy too, since the last one may just have been disabled. */}}
{{- if and (include "wherewhen.hasHooks" .) (or .Values.registry .Values.waker.image) }}
{{- $values := .Values.hooks | default dict }}
{{- $release := include "wherewhen.name" . }}
{{- $name := print $release "-hooks" }}
{{- $stages := dict "before" "pre-install,pre-upgrade,pre-rollback" "after" "post-install,post-upgrade,post-rollback" "uninstall" "pre-delete" }}
{{- /* What the Jobs need exists only while one of them runs. */}}
{{- $support := dict "helm.sh/hook" (values $stages | sortAlpha | join ",") "helm.sh/hook-weight" "-1"
      "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" | toYaml }}
{{- /* A hook gives up by itself, and says why. The Job's deadline is for a pod that never starts. */}}
{{- $deadline := 60 }}
{{- range regexFindAll "[0-9]+[smhd]" ($values.timeout | default "4m") -1 }}
{{- $deadline = add $deadline (mul (regexFind "[0-9]+" .) (get (dict "s" 1 "m" 60 "h" 3600 "d" 86400) (trunc -1 .))) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "removal") | nindent 2 }}
  annotations:
    argocd.argoproj.io/sync-wave: "100"
data:
  purpose: Argo CD deletes this first. Under it, a finalizer here holds the rest back until every object has its owner's values again.
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "hooks") | nindent 2 }}
  annotations:
    {{- $support | nindent 4 }}
data:
  plan.json: {{ dict "release" .Release.Name "policies" $plan.policies "kubewardenNamespace" .Values.kubewardenNamespace
    "abandonWrittenFields" ($values.abandonWrittenFields | default false)
    "finalizePod" (include "wherewhen.hookPod" (list . "finalize") | fromYaml) | toJson | toJson }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "hooks") | nindent 2 }}
  annotations:
    {{- $support | nindent 4 }}
{{- range $role := list $name (print $name "-objects") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  labels:
    {{- include "wherewhen.labels" $ | nindent 4 }}
  annotations:
    {{- $support | nindent 4 }}
{{- /* A hook fills the second role in, with the resources that the installed policies are sent. */}}
{{- if eq $role $name }}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}, {{ $release }}-removal], verbs: [get, create, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $release }}-upgrade], verbs: [create, patch, delete]}
  - {apiGroups: [batch], resources: [jobs], resourceNames: [{{ $release }}-finalize], verbs: [create, patch]}
  - {apiGroups: [batch], resources: [jobs/status], resourceNames: [{{ $release }}-before, {{ $release }}-after], verbs: [patch]}
  - {apiGroups: [policies.kubewarden.io], resources: [clusteradmissionpolicies], verbs: [list, create, patch, delete]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    resourceNames: [{{ $release }}-policy-server]
    verbs: [list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles, rolebindings, clusterrolebindings]
    resourceNames: [{{ $release }}-policy-server-previous, {{ $name }}-objects]
    verbs: [list, create, patch, delete, escalate, bind]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  labels:
    {{- include "wherewhen.labels" $ | nindent 4 }}
  annotations:
    {{- $support | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- range $stage, $events := $stages }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "wherewhen.wakerMetadata" (list $ $stage) | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    {{- /* Only Helm's own program has a commit. This annotation crashes Flux's helm-controller when a hook fails. */}}
    {{- if $.Capabilities.HelmVersion.GitCommit }}
    helm.sh/hook-output-log-policy: hook-failed
    {{- end }}
spec:
  backoffLimit: 0
  activeDeadlineSeconds: {{ $deadline }}
  ttlSecondsAfterFinished: 86400
  template:
    {{- include "wherewhen.hookPod" (list $ $stage) | nindent 4 }}
{{- end }}
{{- end }}
