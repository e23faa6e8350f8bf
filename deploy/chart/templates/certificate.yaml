{{- with .Values.tls.issuerRef }}
{{- if $.Values.tls.existingSecret }}{{ fail "tls: set existingSecret or issuerRef, not both" }}{{ end -}}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "sluice.metadata" (list $) }}
spec:
  secretName: {{ include "sluice.mountedSecret" $ }}
  dnsNames: [sluice.{{ $.Release.Namespace }}.svc]
  privateKey: { algorithm: ECDSA, size: 256 }
  issuerRef: {{ toJson . }}
{{- end }}
