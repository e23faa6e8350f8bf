{{- /*
Pods run the old config until the kubelet updates their mount, and a forbidden watch would make them all unready.
So the last revision's rules stay until the next upgrade, for which the annotation records those that are needed.
*/}}
{{- $needed := include "sluice.clusterRules" . | fromYamlArray }}
{{- $live := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "sluice" }}
{{- $previous := dig "metadata" "annotations" "sluice.internal/needed-rules" (toJson ($live.rules | default list)) $live | fromJsonArray }}
{{- $rules := include "sluice.mergeRules" (concat $needed $previous) -}}
apiVersion: v1
kind: ServiceAccount
{{ include "sluice.metadata" (list .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice
  labels: {{- include "sluice.labels" . | nindent 4 }}
  {{- if not (deepEqual (fromYamlArray $rules) $needed) }}
  annotations:
    sluice.internal/needed-rules: {{ toJson $needed | quote }}
  {{- end }}
rules: {{- $rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice
  labels: {{- include "sluice.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice }
subjects: [{ kind: ServiceAccount, name: sluice, namespace: {{ quote .Release.Namespace }} }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "sluice.metadata" (list .) }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "sluice.leaseName" . | quote }}]
    verbs: [get, update]
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  {{- if not (include "sluice.mountedSecret" .) }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [sluice-tls]
    verbs: [get, update]
  - { apiGroups: [""], resources: [secrets], verbs: [create] }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "sluice.metadata" (list .) }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluice }
subjects: [{ kind: ServiceAccount, name: sluice, namespace: {{ quote .Release.Namespace }} }]
