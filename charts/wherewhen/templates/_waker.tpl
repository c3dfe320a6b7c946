{{/* (list $ ACCOUNT ARGS): the pod spec that the waker and the hooks share, up to its container's last member. */}}
{{- define "wherewhen.wakerPod" -}}
{{- $ := first . -}}
{{- $waker := $.Values.waker -}}
serviceAccountName: {{ include "wherewhen.name" $ }}-{{ index . 1 }}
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
      {{- range last . }}
      - {{ quote . }}
      {{- end }}
      - --rate={{ int $waker.rate }}
      - --concurrency={{ int $waker.concurrency }}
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

{{/* (list $ STAGE): the pod template of a Job that runs one of the hooks. */}}
{{- define "wherewhen.hookPod" -}}
{{- $ := first . -}}
{{- $args := list (print "--hook=" (last .)) (printf "--hook-plan=%s/%s-hooks" $.Release.Namespace (include "wherewhen.name" $))
      (print "--hook-timeout=" (($.Values.hooks | default dict).timeout | default "4m")) -}}
spec:
  restartPolicy: Never
  {{- include "wherewhen.wakerPod" (list $ "hooks" $args) | nindent 2 }}
{{- end -}}
