apiVersion: v1
kind: ConfigMap
{{ include "sluice.metadata" (list .) }}
data:
  sluice.yaml: | {{- toYaml .Values.config | nindent 4 }}
  {{- range $path, $source := .Values.files }}
  {{ replace "/" "__" $path | quote }}: {{ toJson $source }}
  {{- end }}
