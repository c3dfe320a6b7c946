{{- $plan := (include "wherewhen.plan" . | fromJson).waker }}
{{- if and $plan.policies .Values.waker.enabled }}
{{- $args := list "--listen=0.0.0.0:8080" "--watch-namespaces" (print "--sweep-every=" .Values.waker.sweepEvery) }}
{{- with .Values.waker.objectMemory }}{{ $args = append $args (printf "--object-memory=%d" (int .)) }}{{ end }}
{{- range $plan.resources }}{{ $args = append $args (print "--resource=" .) }}{{ end }}
{{- range $plan.rules }}{{ $args = append $args (print "--rules=" .) }}{{ end }}
{{- range $plan.policies }}{{ $args = append $args (print "--policy=" .) }}{{ end }}
{{- /* Kubewarden keeps its own namespace from every policy. */}}
{{- range append (include "wherewhen.excludedNamespaces" . | fromJsonArray) .Values.kubewardenNamespace | uniq }}
{{- $args = append $args (print "--exclude-namespace=" .) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "wherewhen.wakerMetadata" (list . "waker") | nindent 2 }}
spec:
  replicas: {{ int .Values.waker.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: wherewhen
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
      app.kubernetes.io/component: waker
  template:
    metadata:
      labels:
        {{- include "wherewhen.labels" . | nindent 8 }}
        app.kubernetes.io/component: waker
    spec:
      {{- include "wherewhen.wakerPod" (list . "waker" $args) | nindent 6 }}
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
{{- end }}
