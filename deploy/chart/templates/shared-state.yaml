{{- /* The replicas fill these. With no spec or data here, an upgrade leaves theirs alone. */ -}}
apiVersion: coordination.k8s.io/v1
kind: Lease
{{ include "sluice.metadata" (list . (include "sluice.leaseName" .)) }}
{{- if not (include "sluice.mountedSecret" .) }}
---
apiVersion: v1
kind: Secret
{{ include "sluice.metadata" (list . "sluice-tls") }}
{{- end }}
