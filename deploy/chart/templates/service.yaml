apiVersion: v1
kind: Service
{{ include "sluice.metadata" (list .) }}
spec:
  selector: {{- include "sluice.selector" . | nindent 4 }}
  ports:
    - { name: https, port: {{ .Values.service.port }}, targetPort: https }
    - { name: metrics, port: 8080, targetPort: metrics }
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sluice
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (include "sluice.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{- include "sluice.labels" . | nindent 6 }}
  endpoints:
    - { port: metrics, interval: {{ quote .Values.serviceMonitor.interval }} }
{{- end }}
