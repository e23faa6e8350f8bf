{{/* The catalogue's entries for the built-in plugins that the config enables, as a JSON list. */}}
{{- define "sluice.builtIns" -}}
{{- $catalogue := .Files.Get "generated/catalogue.yaml" | fromYaml }}
{{- $profiles := .Values.config.profiles | default list }}
{{- range $profiles }}
  {{- if not (has . $catalogue.profiles) }}
    {{- fail (printf "config.profiles: %s is not one of %s" . (join ", " $catalogue.profiles)) }}
  {{- end }}
{{- end }}

{{- /* Of namesakes, that of an enabled profile counts, or else the first. */}}
{{- $known := dict }}
{{- range $catalogue.plugins }}
  {{- $_ := set . "inProfile" (has .profile $profiles) }}
  {{- if or .inProfile (not (hasKey $known .name)) }}
    {{- $_ := set $known .name (set . "enabled" (and .inProfile (not .offByDefault))) }}
  {{- end }}
{{- end }}

{{- range .Values.config.plugins }}
  {{- $enabled := dig "enabled" true . }}
  {{- if .module }}
    {{- if and $enabled (not (isAbs .module)) (not (hasKey $.Values.files (clean .module))) }}
      {{- fail (printf "config.plugins: the module %s of %s is not in files" .module .name) }}
    {{- end }}
  {{- else if hasKey $known .name }}
    {{- $_ := set (get $known .name) "enabled" $enabled }}
  {{- else }}
    {{- fail (printf "config.plugins: %s is no built-in plugin, and has no module" .name) }}
  {{- end }}
{{- end }}

{{- $chosen := list }}
{{- range $known }}
  {{- if .enabled }}{{ $chosen = append $chosen . }}{{ end }}
{{- end }}
{{- toJson $chosen }}
{{- end }}

{{/* The rules of the ClusterRole. */}}
{{- define "sluice.clusterRules" -}}
{{- $shared := (.Files.Get "generated/catalogue.yaml" | fromYaml).rules }}
{{- $config := .Values.config }}
{{- $rules := concat $shared.gateway .Values.rbac.extraRules }}
{{- if ($config.registration).kubermatic }}{{ $rules = concat $rules $shared.kubermatic }}{{ end }}
{{- $enabled := list }}
{{- range include "sluice.builtIns" . | fromJsonArray }}
  {{- $enabled = append $enabled .name }}
  {{- $rules = concat $rules (.rules | default list) }}
  {{- if .inProfile }}{{ $rules = concat $rules (.profileRules | default list) }}{{ end }}
  {{- if and .authorizes (ne ($config.authorization | default "") "snapshot") }}
    {{- $rules = concat $rules $shared.accessReviews }}
  {{- end }}
{{- end }}
{{- range $config.plugins }}
  {{- if dig "enabled" true . }}
    {{- $enabled = append $enabled .name }}
    {{- if hasKey (.webhook | default dict) "namespaceSelector" }}{{ $rules = concat $rules $shared.namespaceLabels }}{{ end }}
  {{- end }}
{{- end }}
{{- range $exemption := $config.exemptions }}
  {{- range .plugins | default $enabled }}
    {{- if and $exemption.namespaceSelector (has . $enabled) }}{{ $rules = concat $rules $shared.namespaceLabels }}{{ end }}
  {{- end }}
{{- end }}
{{- include "sluice.mergeRules" $rules }}
{{- end }}

{{/* Takes a list of RBAC rules, and gives one for each resource, in order. */}}
{{- define "sluice.mergeRules" -}}
{{- $merged := dict }}
{{- range $rule := . }}
  {{- range $group := $rule.apiGroups }}
    {{- range $resource := $rule.resources }}
      {{- $key := printf "%s %s %s" $group $resource (join "," $rule.resourceNames) }}
      {{- $verbs := concat (dig $key "verbs" list $merged) $rule.verbs | uniq | sortAlpha }}
      {{- $one := dict "apiGroups" (list $group) "resources" (list $resource) "verbs" $verbs }}
      {{- with $rule.resourceNames }}{{ $_ := set $one "resourceNames" . }}{{ end }}
      {{- $_ := set $merged $key $one }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range $merged }}
- {{ toJson . }}
{{- end }}
{{- end }}
