{{- if and (include "wherewhen.plan" . | fromJson).waker.policies .Values.waker.enabled }}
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
      {{- include "wherewhen.wakerPod" (list . (list "--listen=0.0.0.0:8080")) | nindent 6 }}
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
{{- end }}
