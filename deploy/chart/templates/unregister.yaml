{{- /* All that it needs is installed already, and its own namespace is never gated, so it runs while Sluice is down. */ -}}
apiVersion: batch/v1
kind: Job
{{ include "sluice.metadata" (list . "sluice-unregister") }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels:
        {{- include "sluice.labels" . | nindent 8 }}
        app.kubernetes.io/component: unregister
    spec:
      {{- include "sluice.podSettings" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: unregister
          {{- include "sluice.containerSettings" . | nindent 10 }}
          args: [unregister, "--lease={{ .Release.Namespace }}/{{ include "sluice.leaseName" . }}"]
          resources:
            requests: { cpu: 50m, memory: 64Mi }
            limits: { memory: 256Mi }
