{{- if not .Values.priorityClassName }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: sluice
  labels: {{- include "sluice.labels" . | nindent 4 }}
{{- /* The highest outside the system's own classes, which some providers keep to kube-system. */}}
value: 1000000000
description: Sluice, without which the writes that it judges are refused.
{{- end }}
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "sluice.metadata" (list .) }}
spec:
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  maxUnavailable: {{ toJson .Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- end }}
{{- with .Values.autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "sluice.metadata" (list $) }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: sluice }
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .targetCPUUtilizationPercentage }} }
{{- end }}
{{- end }}
