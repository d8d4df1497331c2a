{{- define "testplan.name" -}}
{{ ternary .Release.Name (printf "%s-testplan" .Release.Name) (contains "testplan" .Release.Name) | trunc 52 | trimSuffix "-" }}
{{- end }}

{{- define "testplan.labels" -}}
app.kubernetes.io/name: testplan
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}
