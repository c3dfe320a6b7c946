{{- $plan := (include "wherewhen.plan" . | fromJson).waker }}
{{- $monitoring := .Values.waker.monitoring | default dict }}
{{- $name := print (include "wherewhen.name" .) "-waker" }}
{{- if and $plan.policies .Values.waker.enabled }}
{{- if or $monitoring.serviceMonitor $monitoring.alerts }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "wherewhen.labels" . | nindent 4 }}
    app.kubernetes.io/component: waker
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: wherewhen
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    app.kubernetes.io/component: waker
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
{{- end }}
{{- $labels := merge (include "wherewhen.labels" . | fromYaml) ($monitoring.labels | default dict) }}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: wherewhen
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
      app.kubernetes.io/component: waker
  endpoints:
    # The metrics by rule have a `namespace` of their own.
    - {port: metrics, honorLabels: true}
{{- end }}
{{- if $monitoring.alerts }}
{{- $job := printf "{job=%q,namespace=%q}" $name .Release.Namespace }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  groups:
    - name: wherewhen
      rules:
        - alert: WherewhenDidNotWake
          expr: {{ printf "min(wherewhen_waker_overdue_objects%s) > 0" $job | quote }}
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: Objects are past their due time, and may still be asleep or floored.
            description: Run `wherewhen status -A` to see which, and `kubectl describe` on one to see why.
        - alert: WherewhenWakerAbsent
          expr: {{ printf "absent(wherewhen_waker_watched_objects%s)" $job | quote }}
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: No waker is running, so nothing wakes when its window ends.
        - alert: WherewhenWakerBlind
          expr: {{ printf "min(wherewhen_waker_broken_watches%s) > 0" $job | quote }}
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The waker cannot watch a resource, so it does not wake those objects. Its log names the resource.
        - alert: WherewhenWakerFull
          expr: {{ printf "max(increase(wherewhen_waker_left_out_objects_total%s[1h])) > 0" $job | quote }}
          labels: {severity: warning}
          annotations:
            summary: The waker has no room for all objects, so some wait for its periodic sweep. Its log names the namespace.
            description: Raise waker.objectMemory and the memory limit, or give that namespace a quota on objects.
        - alert: WherewhenContested
          expr: {{ printf "max(wherewhen_waker_contested_objects%s) > 0" $job | quote }}
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Something keeps undoing a rule. The objects have a Contested Event.
{{- end }}
{{- end }}
