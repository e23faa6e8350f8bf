{{- if include "sluice.suppliesOpenshift" . }}
{{- range (.Files.Get "generated/openshift.yaml" | fromYaml).objects }}
  {{- $live := lookup .apiVersion .kind "" .metadata.name }}
  {{- /* What is there already, and not this release's, is left alone. */}}
  {{- if or (not $live) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) $.Release.Name) }}
    {{- /* Deleting a CRD would delete users' objects, and their bindings name these roles. */}}
---
{{ merge . (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
  {{- end }}
{{- end }}
{{- end }}
