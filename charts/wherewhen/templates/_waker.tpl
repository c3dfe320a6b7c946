{{/* (list $ EXTRA_ARGS): the pod spec that the waker and the pre-delete check share, up to its container's last member. */}}
{{- define "wherewhen.wakerPod" -}}
{{- $ := first . -}}
{{- $plan := (include "wherewhen.plan" $ | fromJson).waker -}}
{{- $waker := $.Values.waker -}}
serviceAccountName: {{ include "wherewhen.name" $ }}-waker
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- range $key, $value := pick $waker "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with $value }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
containers:
  - name: waker
    image: {{ $waker.image | default (include "wherewhen.artifact" (list $ "waker")) | quote }}
    args:
      {{- range $plan.resources }}
      - {{ print "--resource=" . | quote }}
      {{- end }}
      {{- range $plan.rules }}
      - {{ print "--rules=" . | quote }}
      {{- end }}
      {{- range $plan.policies }}
      - --policy={{ . }}
      {{- end }}
      {{- /* Kubewarden keeps its own namespace from every policy. */}}
      {{- range append (include "wherewhen.excludedNamespaces" $ | fromJsonArray) $.Values.kubewardenNamespace | uniq }}
      - {{ print "--exclude-namespace=" . | quote }}
      {{- end }}
      - --rate={{ int $waker.rate }}
      - --concurrency={{ int $waker.concurrency }}
      - --sweep-every={{ $waker.sweepEvery }}
      {{- range last . }}
      - {{ . }}
      {{- end }}
    resources: {{ toJson $waker.resources }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    terminationMessagePolicy: FallbackToLogsOnError
{{- end -}}

{{/* (list $ SUFFIX) */}}
{{- define "wherewhen.wakerMetadata" -}}
{{- $ := first . -}}
name: {{ include "wherewhen.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "wherewhen.labels" $ | nindent 2 }}
{{- end -}}
