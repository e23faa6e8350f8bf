{{/* The catalogue's entries for the built-in plugins that the config enables, as a JSON map by name. */}}
{{- define "sluice.builtIns" -}}
{{- $catalogue := .Files.Get "generated/catalogue.yaml" | fromYaml }}
{{- $known := $catalogue.plugins }}
{{- $chosen := dict }}
{{- range .Values.config.profiles }}
  {{- $choices := keys $catalogue.profiles | sortAlpha | join ", " }}
  {{- $profile := get $catalogue.profiles . | required (printf "config.profiles: %s is not one of %s" . $choices) }}
  {{- range $name, $entry := $profile.changes }}{{ $_ := set $known $name $entry }}{{ end }}
  {{- range $profile.enables }}{{ $_ := set $chosen . (get $known .) }}{{ end }}
{{- end }}
{{- range .Values.config.plugins }}
  {{- $enabled := dig "enabled" true . }}
  {{- if .module }}
    {{- if and $enabled (not (isAbs .module)) (not (hasKey $.Values.files (clean .module))) }}
      {{- fail (printf "config.plugins: the module %s of %s is not in files" .module .name) }}
    {{- end }}
  {{- else if not (has (splitList "/" .name | first) $catalogue.celPrefixes) }}
    {{- $entry := get $known .name | required (printf "config.plugins: %s is no built-in plugin, and has no module" .name) }}
    {{- if $enabled }}{{ $_ := set $chosen .name $entry }}{{ else }}{{ $_ := unset $chosen .name }}{{ end }}
  {{- end }}
{{- end }}
{{- range $path := .Values.config.policies }}
  {{- $isThere := isAbs $path }}
  {{- range keys $.Values.files }}{{ $isThere = or $isThere (hasPrefix (printf "%s/" (clean $path)) (printf "%s/" .)) }}{{ end }}
  {{- if not $isThere }}{{ fail (printf "config.policies: %s is not in files" $path) }}{{ end }}
{{- end }}
{{- toJson $chosen }}
{{- end }}

{{/* Not empty if the config keeps reports. */}}
{{- define "sluice.keepsReports" -}}
{{- $config := .Values.config }}
{{- if dig "enabled" (has "kyverno" ($config.profiles | default list)) ($config.reports | default dict) }}true{{ end }}
{{- end }}

{{/* The rules that this revision needs, as a JSON list. RBAC adds rules up, so they need no merging. */}}
{{- define "sluice.neededRules" -}}
{{- $shared := (.Files.Get "generated/catalogue.yaml" | fromYaml).rules }}
{{- $config := .Values.config }}
{{- $builtIns := include "sluice.builtIns" . | fromJson }}
{{- $rules := concat $shared.gateway (.Values.rbac.extraRules | default list) }}
{{- if ($config.registration).kubermatic }}{{ $rules = concat $rules $shared.kubermatic }}{{ end }}
{{- $keepsReports := include "sluice.keepsReports" . }}
{{- if $keepsReports }}{{ $rules = concat $rules $shared.reports }}{{ end }}
{{- range $builtIns }}
  {{- $rules = concat $rules .rules }}
  {{- if $keepsReports }}{{ $rules = concat $rules .reports }}{{ end }}
  {{- if and .authorizes (ne ($config.authorization | default "") "snapshot") }}
    {{- $rules = concat $rules $shared.accessReviews }}
  {{- end }}
{{- end }}
{{- $enabled := keys $builtIns }}
{{- range $config.plugins }}
  {{- if dig "enabled" true . }}
    {{- $enabled = append $enabled .name }}
    {{- $followsLabels := and (eq .name "pod-security") (.config).namespaceLabels }}
    {{- if or (hasKey (.webhook | default dict) "namespaceSelector") .modes $followsLabels }}{{ $rules = concat $rules $shared.namespaceLabels }}{{ end }}
  {{- end }}
{{- end }}
{{- range $exemption := $config.exemptions }}
  {{- range .plugins | default $enabled }}
    {{- if and $exemption.namespaceSelector (has . $enabled) }}{{ $rules = concat $rules $shared.namespaceLabels }}{{ end }}
  {{- end }}
{{- end }}
{{- uniq $rules | toJson }}
{{- end }}

{{/* The rules that built-in plugins need in Sluice's own namespace, as a JSON list. */}}
{{- define "sluice.ownRules" -}}
{{- $rules := list }}
{{- range include "sluice.builtIns" . | fromJson }}{{ $rules = concat $rules .own }}{{ end }}
{{- uniq $rules | toJson }}
{{- end }}

{{/*
The last revision's rules that this one lacks, as a JSON list. Pods run the old config until the kubelet updates their
mount, so these stay until the next upgrade, for which the ClusterRole's annotation records those that are needed.
*/}}
{{- define "sluice.lingeringRules" -}}
{{- $live := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "sluice" }}
{{- $rules := dig "metadata" "annotations" "sluice.internal/needed-rules" (toJson ($live.rules | default list)) $live | fromJsonArray }}
{{- range include "sluice.neededRules" . | fromJsonArray }}{{ $rules = without $rules . }}{{ end }}
{{- toJson $rules }}
{{- end }}

{{/* Empty unless this release supplies OpenShift's objects. */}}
{{- define "sluice.suppliesOpenshift" -}}
{{- $sccPlugin := (.Files.Get "generated/catalogue.yaml" | fromYaml).sccPlugin }}
{{- $needed := or (has "openshift" (.Values.config.profiles | default list)) (hasKey (include "sluice.builtIns" . | fromJson) $sccPlugin) }}
{{- if and $needed .Values.openshiftDefaults }}true{{ end }}
{{- end }}
