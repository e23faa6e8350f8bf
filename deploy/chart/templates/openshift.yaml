{{- $sccPlugin := (.Files.Get "generated/catalogue.yaml" | fromYaml).sccPlugin }}
{{- $needed := or (has "openshift" (.Values.config.profiles | default list)) (hasKey (include "sluice.builtIns" . | fromJson) $sccPlugin) }}
{{- if and $needed .Values.openshiftDefaults }}
{{- range (.Files.Get "generated/openshift.yaml" | fromYaml).objects }}
  {{- $live := dict }}
  {{- if $.Capabilities.APIVersions.Has (printf "%s/%s" .apiVersion .kind) }}
    {{- $live = lookup .apiVersion .kind (.metadata.namespace | default "") .metadata.name }}
  {{- end }}
  {{- /* Deleting a CRD would delete users' objects, and their bindings name these roles. */}}
  {{- $annotations := dict "helm.sh/resource-policy" "keep" }}
  {{- /* Helm cannot map a kind until its CRD is installed, so hooks create those objects, once. */}}
  {{- if contains "openshift.io/" .apiVersion }}
    {{- $annotations = dict "helm.sh/hook" "post-install,post-upgrade" "helm.sh/hook-delete-policy" "hook-failed" }}
  {{- end }}
  {{- /* What is there already, and not this release's, is left alone. */}}
  {{- if or (not $live) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) $.Release.Name) }}
---
{{ merge . (dict "metadata" (dict "annotations" $annotations)) | toYaml }}
  {{- end }}
{{- end }}
{{- end }}
