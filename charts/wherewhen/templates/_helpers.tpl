{{- define "wherewhen.name" -}}
{{- contains "wherewhen" .Release.Name | ternary .Release.Name (print .Release.Name "-wherewhen") | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "wherewhen.labels" -}}
app.kubernetes.io/name: wherewhen
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* (list $ NAME): the address of a module or image. */}}
{{- define "wherewhen.artifact" -}}
{{- $ := first . -}}
{{- $registry := required "registry is required: set it to the REGISTRY that you gave `make push`" $.Values.registry -}}
{{- printf "%s/%s:%s" $registry (last .) ($.Values.tag | default (print "v" $.Chart.AppVersion)) -}}
{{- end -}}

{{/* A JSON list. */}}
{{- define "wherewhen.excludedNamespaces" -}}
{{- concat .Values.excludedNamespaces (.Values.excludeReleaseNamespace | ternary (list .Release.Namespace) list) | uniq | default list | toJson -}}
{{- end -}}

{{/* (list $ CATALOG SOURCE), for a source with apiVersion and kind: its resource, as `deployments.apps` or `pods`. */}}
{{- define "wherewhen.resourceOfKind" -}}
{{- $ := first . -}}
{{- $source := last . -}}
{{- $plural := get $.Values.plurals $source.kind | default (get (index . 1).plurals $source.kind) -}}
{{- if not $plural -}}
{{- fail (printf "the settings name the kind %s, and its plural is needed for RBAC; set plurals.%s" $source.kind $source.kind) -}}
{{- end -}}
{{- $plural }}{{ if contains "/" $source.apiVersion }}.{{ splitList "/" $source.apiVersion | first }}{{ end -}}
{{- end -}}

{{/* (list $ CATALOG MODULE NAME): the resource with its group, taken from the policy's `resources` or else known. */}}
{{- define "wherewhen.qualified" -}}
{{- $ := first . -}}
{{- $module := index . 2 -}}
{{- $name := last . -}}
{{- $groups := deepCopy (index . 1).groups -}}
{{- range (get $.Values.policies $module).resources -}}
{{- if contains "." . }}{{ $_ := set $groups (splitn "." 2 .)._0 (splitn "." 2 .)._1 }}{{ end -}}
{{- end -}}
{{- if contains "." $name -}}
{{- trimSuffix "." $name -}}
{{- else if hasKey $groups $name -}}
{{- print $name "." (get $groups $name) | trimSuffix "." -}}
{{- else -}}
{{- fail (printf "the API group of %q is not known; list it in policies.%s.resources as \"%s.GROUP\" (\"%s.\" for the core group)" $name $module $name $name) -}}
{{- end -}}
{{- end -}}

{{/* The apiGroups and resources of a webhook or RBAC rule, for `deployments.apps` or `pods`. */}}
{{- define "wherewhen.groupAndResource" -}}
{{- $parts := splitn "." 2 . -}}
apiGroups: [{{ $parts._1 | default "" | quote }}]
resources: [{{ $parts._0 | quote }}]
{{- end -}}

{{/* A name as text. Helm would print the unquoted number 20261225 as 2.0261225e+07. */}}
{{- define "wherewhen.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end -}}
