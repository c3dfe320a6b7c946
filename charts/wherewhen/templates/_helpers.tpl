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

{{/* (list CATALOG INSTALL NAME): the resource with its group, taken from the install's `resources` or else known. */}}
{{- define "wherewhen.qualified" -}}
{{- $install := index . 1 -}}
{{- $name := last . -}}
{{- $groups := deepCopy (first .).groups -}}
{{- range $install.values.resources -}}
{{- if contains "." . }}{{ $_ := set $groups (splitn "." 2 .)._0 (splitn "." 2 .)._1 }}{{ end -}}
{{- end -}}
{{- if contains "." $name -}}
{{- trimSuffix "." $name -}}
{{- else if hasKey $groups $name -}}
{{- print $name "." (get $groups $name) | trimSuffix "." -}}
{{- else -}}
{{- fail (printf "the API group of %q is not known; list it in %s.resources as \"%s.GROUP\" (\"%s.\" for the core group)" $name $install.path $name $name) -}}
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

{{/* "true", or nothing. Values that are reused from an earlier release have no `hooks`. */}}
{{- define "wherewhen.hasHooks" -}}
{{- $enabled := (.Values.hooks | default dict).enabled -}}
{{- if kindIs "bool" $enabled | ternary $enabled .Values.waker.preDeleteCheck }}true{{ end -}}
{{- end -}}

{{/* (list MAP CHANGES): a copy with some members replaced, as JSON. Sprig's merges would mix the settings. */}}
{{- define "wherewhen.variant" -}}
{{- $copy := deepCopy (first .) -}}
{{- range $key, $value := last . }}{{ $_ := set $copy $key $value }}{{ end -}}
{{- toJson $copy -}}
{{- end -}}
