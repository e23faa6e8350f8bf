{{/* The webhook configurations have one fixed name, so a cluster has one Sluice, and its objects need no prefix. */}}
{{- define "sluice.labels" -}}
app.kubernetes.io/name: sluice
{{- end }}

{{- define "sluice.selector" -}}
{{ include "sluice.labels" . }}
app.kubernetes.io/component: gateway
{{- end }}

{{/* Takes the root context, and optionally another name than sluice. */}}
{{- define "sluice.metadata" -}}
metadata:
  name: {{ rest . | first | default "sluice" | quote }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
{{- end }}

{{- define "sluice.leaseName" -}}
{{ (.Values.config.lease).name | default "sluice" }}
{{- end }}

{{/* The Secret to mount. Empty if the replicas issue their own certificate. */}}
{{- define "sluice.mountedSecret" -}}
{{ .Values.tls.existingSecret | default (empty .Values.tls.issuerRef | ternary "" "sluice-issued-tls") }}
{{- end }}

{{/* What the gateway's pods and the uninstall hook's have in common. */}}
{{- define "sluice.podSettings" -}}
serviceAccountName: sluice
priorityClassName: {{ .Values.priorityClassName | default "sluice" | quote }}
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "sluice.containerSettings" -}}
{{- with .Values.image -}}
{{- if .digest -}}
image: {{ printf "%s@%s" .repository .digest | quote }}
{{- else -}}
image: {{ printf "%s:%s" .repository (.tag | default $.Chart.AppVersion) | quote }}
{{- end }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
securityContext: {{ toJson .Values.securityContext }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
