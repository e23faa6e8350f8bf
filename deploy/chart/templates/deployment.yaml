{{- $mounted := include "sluice.mountedSecret" . }}
{{- $shutdown := .Values.config.shutdown | default dict }}
{{- $needsRestart := deepCopy .Values.config }}
{{- range (.Files.Get "generated/catalogue.yaml" | fromYaml).reloadedKeys }}{{ $_ := unset $needsRestart . }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "sluice.metadata" (list .) }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  minReadySeconds: 5
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: {{ merge (include "sluice.selector" . | fromYaml) .Values.podLabels | toJson }}
      annotations:
        sluice.internal/config-checksum: {{ toRawJson $needsRestart | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "sluice.podSettings" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ addf (dig "delaySeconds" 5 $shutdown) (dig "drainSeconds" 30 $shutdown) 5 | ceil | int }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      topologySpreadConstraints:
        {{- range .Values.topologySpreadConstraints }}
        - {{ toJson . }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "sluice.selector" $ | nindent 14 }}
          matchLabelKeys: [pod-template-hash]
        {{- end }}
        {{- end }}
      containers:
        - name: sluice
          {{- include "sluice.containerSettings" . | nindent 10 }}
          args:
            - serve
            - --config=/etc/sluice/sluice.yaml
            - --listen=:8443
            - --metrics-listen=:8080
            - --workers={{ .Values.workers }}
            - --register-service={{ .Release.Namespace }}/sluice:{{ .Values.service.port }}
            {{- if $mounted }}
            - --cert-dir=/etc/sluice-tls
            {{- else }}
            - --cert-secret={{ .Release.Namespace }}/sluice-tls
            {{- end }}
            {{- with .Values.extraArgs }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with .Values.extraEnv }}
          env: {{ toJson . }}
          {{- end }}
          ports:
            - { name: https, containerPort: 8443 }
            - { name: metrics, containerPort: 8080 }
          startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 300 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 3 }
          livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 }
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - { name: config, mountPath: /etc/sluice, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- if $mounted }}
            - { name: tls, mountPath: /etc/sluice-tls, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap:
            name: sluice
            {{- /* Files are listed only if one lies in a subfolder, since a change to the list replaces the pods. */}}
            {{- $paths := keys .Values.files | sortAlpha }}
            {{- if join "" $paths | contains "/" }}
            items:
              {{- range prepend $paths "sluice.yaml" }}
              - { key: {{ replace "/" "__" . | quote }}, path: {{ quote . }} }
              {{- end }}
            {{- end }}
        - { name: tmp, emptyDir: { sizeLimit: 64Mi } }
        {{- if $mounted }}
        - { name: tls, secret: { secretName: {{ quote $mounted }} } }
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
