{{- if and (include "wherewhen.plan" . | fromJson).waker.policies .Values.waker.preDeleteCheck }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "drain-first") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      {{- include "wherewhen.wakerPod" (list . (list "--once" "--expect-clean")) | nindent 6 }}
{{- end }}
