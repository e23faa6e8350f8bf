{{- /* Written by `npm run chart:sync` from src/install/. */}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
  {{- if (include "sluice.lingeringRules" $ | fromJsonArray) }}
  annotations:
    sluice.internal/needed-rules: {{ toJson (toJson (include "sluice.neededRules" $ | fromJsonArray)) }}
  {{- end }}
rules:
  {{- range $key2, $item2 := (include "sluice.neededRules" $ | fromJsonArray) }}
  - {{ toJson $item2 }}
  {{- end }}
  {{- range $key2, $item2 := (include "sluice.lingeringRules" $ | fromJsonArray) }}
  - {{ toJson $item2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ toJson $.Release.Namespace }}
{{- if (include "sluice.suppliesOpenshift" $) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice:openshift-defaults
  labels:
    app.kubernetes.io/name: sluice
rules:
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    resourceNames:
      - sluice:openshift-defaults
    verbs:
      - get
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - clusterresourcequotas.quota.openshift.io
      - rolebindingrestrictions.authorization.openshift.io
      - securitycontextconstraints.security.openshift.io
    verbs:
      - create
      - get
      - patch
  - apiGroups:
      - security.openshift.io
    resources:
      - securitycontextconstraints
    verbs:
      - create
{{- end }}
{{- if (include "sluice.suppliesOpenshift" $) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice:openshift-defaults
  labels:
    app.kubernetes.io/name: sluice
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice:openshift-defaults
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ toJson $.Release.Namespace }}
{{- end }}
{{- if (and (has "kyverno" ($.Values.config.profiles | default list)) $.Values.policyCrds) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice:policy-crds
  labels:
    app.kubernetes.io/name: sluice
rules:
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    resourceNames:
      - sluice:policy-crds
    verbs:
      - get
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - validatingpolicies.policies.kyverno.io
      - namespacedvalidatingpolicies.policies.kyverno.io
      - mutatingpolicies.policies.kyverno.io
      - namespacedmutatingpolicies.policies.kyverno.io
      - generatingpolicies.policies.kyverno.io
      - namespacedgeneratingpolicies.policies.kyverno.io
      - policyexceptions.policies.kyverno.io
    verbs:
      - create
      - get
      - patch
{{- end }}
{{- if (and (has "kyverno" ($.Values.config.profiles | default list)) $.Values.policyCrds) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice:policy-crds
  labels:
    app.kubernetes.io/name: sluice
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice:policy-crds
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ toJson $.Release.Namespace }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - update
    resourceNames:
      - {{ toJson (kindIs "invalid" ($.Values.config.lease).name | ternary "sluice" ($.Values.config.lease).name) }}
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
  {{- if (or $.Values.config.policies (has "kyverno" ($.Values.config.profiles | default list))) }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - create
  {{- end }}
  {{- if (or $.Values.config.policies (has "kyverno" ($.Values.config.profiles | default list))) }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    resourceNames:
      - {{ toJson (printf "%v-generating" (kindIs "invalid" ($.Values.config.lease).name | ternary "sluice" ($.Values.config.lease).name)) }}
    verbs:
      - get
      - update
  {{- end }}
  {{- if (not (or $.Values.tls.existingSecret (and $.Values.tls.issuerRef "sluice-issued-tls"))) }}
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - update
      - watch
    resourceNames:
      - sluice-tls
  {{- end }}
  {{- if (not (or $.Values.tls.existingSecret (and $.Values.tls.issuerRef "sluice-issued-tls"))) }}
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
  {{- end }}
  {{- range $key2, $item2 := (include "sluice.ownRules" $ | fromJsonArray) }}
  - {{ toJson $item2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ toJson $.Release.Namespace }}
{{- range $key0, $item0 := $.Values.rbac.namespaceRules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-plugins
  namespace: {{ toJson $key0 }}
  labels:
    app.kubernetes.io/name: sluice
rules: {{ toJson $item0 }}
{{- end }}
{{- range $key0, $item0 := $.Values.rbac.namespaceRules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-plugins
  namespace: {{ toJson $key0 }}
  labels:
    app.kubernetes.io/name: sluice
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-plugins
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ toJson $.Release.Namespace }}
{{- end }}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: {{ toJson (kindIs "invalid" ($.Values.config.lease).name | ternary "sluice" ($.Values.config.lease).name) }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
{{- if (not (or $.Values.tls.existingSecret (and $.Values.tls.issuerRef "sluice-issued-tls"))) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: sluice-tls
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
{{- end }}
{{- if (and $.Values.tls.existingSecret $.Values.tls.issuerRef) }}
--- {{ toJson (fail "tls: set existingSecret or issuerRef, not both") }}
{{- end }}
{{- if $.Values.tls.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
spec:
  secretName: sluice-issued-tls
  dnsNames:
    - {{ toJson (printf "%v.%v.svc" "sluice" $.Release.Namespace) }}
  privateKey:
    algorithm: ECDSA
    size: 256
  issuerRef: {{ toJson $.Values.tls.issuerRef }}
{{- end }}
{{- if $.Values.flowControl.enabled }}
---
apiVersion: {{ toJson ($.Capabilities.APIVersions.Has "flowcontrol.apiserver.k8s.io/v1" | ternary "flowcontrol.apiserver.k8s.io/v1" "flowcontrol.apiserver.k8s.io/v1beta3") }}
kind: PriorityLevelConfiguration
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: {{ toJson $.Values.flowControl.shares }}
    limitResponse:
      type: Queue
      queuing:
        queues: 1
        handSize: 1
        queueLengthLimit: 1000
{{- end }}
{{- if $.Values.flowControl.enabled }}
---
apiVersion: {{ toJson ($.Capabilities.APIVersions.Has "flowcontrol.apiserver.k8s.io/v1" | ternary "flowcontrol.apiserver.k8s.io/v1" "flowcontrol.apiserver.k8s.io/v1beta3") }}
kind: FlowSchema
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
spec:
  priorityLevelConfiguration:
    name: sluice
  matchingPrecedence: 700
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: sluice
            namespace: {{ toJson $.Release.Namespace }}
      resourceRules:
        - verbs:
            - get
            - list
            - watch
          apiGroups:
            - "*"
          resources:
            - "*"
          namespaces:
            - "*"
          clusterScope: true
        - verbs:
            - "*"
          apiGroups:
            - authorization.k8s.io
          resources:
            - "*"
          namespaces:
            - "*"
          clusterScope: true
        - verbs:
            - "*"
          apiGroups:
            - coordination.k8s.io
          resources:
            - "*"
          namespaces:
            - "*"
          clusterScope: true
      nonResourceRules:
        - verbs:
            - "*"
          nonResourceURLs:
            - "*"
{{- end }}
{{- if $.Values.flowControl.enabled }}
---
apiVersion: {{ toJson ($.Capabilities.APIVersions.Has "flowcontrol.apiserver.k8s.io/v1" | ternary "flowcontrol.apiserver.k8s.io/v1" "flowcontrol.apiserver.k8s.io/v1beta3") }}
kind: PriorityLevelConfiguration
metadata:
  name: sluice-writes
  labels:
    app.kubernetes.io/name: sluice
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: {{ toJson $.Values.flowControl.shares }}
    limitResponse:
      type: Queue
      queuing:
        queues: 1
        handSize: 1
        queueLengthLimit: 1000
{{- end }}
{{- if $.Values.flowControl.enabled }}
---
apiVersion: {{ toJson ($.Capabilities.APIVersions.Has "flowcontrol.apiserver.k8s.io/v1" | ternary "flowcontrol.apiserver.k8s.io/v1" "flowcontrol.apiserver.k8s.io/v1beta3") }}
kind: FlowSchema
metadata:
  name: sluice-writes
  labels:
    app.kubernetes.io/name: sluice
spec:
  priorityLevelConfiguration:
    name: sluice-writes
  matchingPrecedence: 710
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: sluice
            namespace: {{ toJson $.Release.Namespace }}
      resourceRules:
        - verbs:
            - "*"
          apiGroups:
            - "*"
          resources:
            - "*"
          namespaces:
            - "*"
          clusterScope: true
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
data:
  sluice.yaml: | {{- toYaml $.Values.config | nindent 4 }}
  {{- range $key2, $item2 := $.Values.files }}
  {{ toJson (replace "/" "__" $key2) }}: {{ toJson $item2 }}
  {{- end }}
{{- if (not $.Values.priorityClassName) }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
value: 1000000000
description: Sluice, without which the writes that it judges are refused.
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
spec:
  selector:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/component: gateway
  ports:
    - name: https
      port: {{ toJson $.Values.service.port }}
      targetPort: https
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
spec:
  {{- if (not $.Values.autoscaling.enabled) }}
  replicas: {{ toJson $.Values.replicas }}
  {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice
      app.kubernetes.io/component: gateway
  minReadySeconds: 5
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels: {{ toJson (merge (dict "app.kubernetes.io/name" "sluice" "app.kubernetes.io/component" "gateway") ($.Values.podLabels | default dict)) }}
      annotations: {{ toJson (merge (dict "sluice.internal/config-checksum" (toRawJson (omit $.Values.config "profiles" "plugins" "policies" "exemptions") | sha256sum)) ($.Values.podAnnotations | default dict)) }}
    spec:
      serviceAccountName: sluice
      priorityClassName: {{ toJson (or $.Values.priorityClassName "sluice") }}
      enableServiceLinks: false
      securityContext: {{ toJson $.Values.podSecurityContext }}
      {{- if $.Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      {{- end }}
      {{- if $.Values.nodeSelector }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      {{- end }}
      {{- if $.Values.tolerations }}
      tolerations: {{ toJson $.Values.tolerations }}
      {{- end }}
      terminationGracePeriodSeconds: {{ toJson (addf (kindIs "invalid" ($.Values.config.shutdown).delaySeconds | ternary 5 ($.Values.config.shutdown).delaySeconds) (kindIs "invalid" ($.Values.config.shutdown).drainSeconds | ternary 30 ($.Values.config.shutdown).drainSeconds) 5 | ceil | int) }}
      {{- if $.Values.affinity }}
      affinity: {{ toJson $.Values.affinity }}
      {{- end }}
      topologySpreadConstraints:
        {{- range $key8, $item8 := $.Values.topologySpreadConstraints }}
        - {{ toJson $item8 }}
        {{- end }}
        {{- if (not $.Values.topologySpreadConstraints) }}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sluice
              app.kubernetes.io/component: gateway
          matchLabelKeys:
            - pod-template-hash
        {{- end }}
        {{- if (not $.Values.topologySpreadConstraints) }}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sluice
              app.kubernetes.io/component: gateway
          matchLabelKeys:
            - pod-template-hash
        {{- end }}
      containers:
        - name: sluice
          image: {{ toJson (empty $.Values.image.digest | ternary (printf "%v:%v" $.Values.image.repository (or $.Values.image.tag $.Chart.AppVersion)) (printf "%v@%v" $.Values.image.repository $.Values.image.digest)) }}
          imagePullPolicy: {{ toJson $.Values.image.pullPolicy }}
          securityContext: {{ toJson $.Values.securityContext }}
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - serve
            - --config=/etc/sluice/sluice.yaml
            - --listen=:8443
            - --metrics-listen=:8080
            - {{ toJson (printf "--workers=%v" $.Values.workers) }}
            - {{ toJson (printf "--register-service=%v/%v:%v" $.Release.Namespace "sluice" $.Values.service.port) }}
            - {{ toJson (empty (or $.Values.tls.existingSecret (and $.Values.tls.issuerRef "sluice-issued-tls")) | ternary (printf "--cert-secret=%v/%v" $.Release.Namespace "sluice-tls") "--cert-dir=/etc/sluice-tls") }}
            {{- range $key12, $item12 := $.Values.extraArgs }}
            - {{ toJson $item12 }}
            {{- end }}
          {{- if $.Values.extraEnv }}
          env: {{ toJson $.Values.extraEnv }}
          {{- end }}
          ports:
            - name: https
              containerPort: 8443
            - name: metrics
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /livez
              port: metrics
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 3
          livenessProbe:
            httpGet:
              path: /livez
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson $.Values.resources }}
          volumeMounts:
            - name: config
              mountPath: /etc/sluice
              readOnly: true
            - name: tmp
              mountPath: /tmp
            {{- if (or $.Values.tls.existingSecret (and $.Values.tls.issuerRef "sluice-issued-tls")) }}
            - name: tls
              mountPath: /etc/sluice-tls
              readOnly: true
            {{- end }}
            {{- if $.Values.recordings.volume }}
              {{- if (not (hasPrefix "/" (kindIs "invalid" ($.Values.config.recording).directory | ternary "" ($.Values.config.recording).directory))) }}
            - {{ toJson (fail "recordings.volume needs a full path in config.recording.directory") }}
              {{- end }}
            {{- end }}
            {{- if $.Values.recordings.volume }}
            - name: recordings
              mountPath: {{ toJson (kindIs "invalid" ($.Values.config.recording).directory | ternary "" ($.Values.config.recording).directory) }}
            {{- end }}
            {{- range $key12, $item12 := $.Values.extraVolumeMounts }}
            - {{ toJson $item12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: sluice
            {{- if (keys ($.Values.files | default dict) | join "" | contains "/") }}
            items:
              - key: sluice.yaml
                path: sluice.yaml
              {{- range $key14, $item14 := $.Values.files }}
              - key: {{ toJson (replace "/" "__" $key14) }}
                path: {{ toJson $key14 }}
              {{- end }}
            {{- end }}
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
        {{- if (or $.Values.tls.existingSecret (and $.Values.tls.issuerRef "sluice-issued-tls")) }}
        - name: tls
          secret:
            secretName: {{ toJson (or $.Values.tls.existingSecret (and $.Values.tls.issuerRef "sluice-issued-tls")) }}
        {{- end }}
        {{- if $.Values.recordings.volume }}
        - {{ toJson (merge (dict "name" "recordings") ($.Values.recordings.volume | default dict)) }}
        {{- end }}
        {{- range $key8, $item8 := $.Values.extraVolumes }}
        - {{ toJson $item8 }}
        {{- end }}
{{- if $.Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice
      app.kubernetes.io/component: gateway
  maxUnavailable: {{ toJson $.Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- end }}
{{- if $.Values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: sluice
  minReplicas: {{ toJson $.Values.autoscaling.minReplicas }}
  maxReplicas: {{ toJson $.Values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ toJson $.Values.autoscaling.targetCPUUtilizationPercentage }}
{{- end }}
{{- if $.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: sluice
  policyTypes:
    - Ingress
    - Egress
  ingress:
    - ports:
        - port: https
      {{- if $.Values.networkPolicy.webhookFrom }}
      from: {{ toJson $.Values.networkPolicy.webhookFrom }}
      {{- end }}
    {{- if $.Values.networkPolicy.metricsFrom }}
    - ports:
        - port: metrics
      from: {{ toJson $.Values.networkPolicy.metricsFrom }}
    {{- end }}
  egress: {{ toJson $.Values.networkPolicy.egress }}
{{- end }}
{{- if $.Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (merge (dict "app.kubernetes.io/name" "sluice") ($.Values.serviceMonitor.labels | default dict)) }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice
  endpoints:
    - port: metrics
      interval: {{ toJson $.Values.serviceMonitor.interval }}
{{- end }}
{{- if $.Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sluice
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (merge (dict "app.kubernetes.io/name" "sluice") ($.Values.alerts.labels | default dict)) }}
spec: {{ toJson ($.Files.Get "generated/alerts.yaml" | fromYaml) }}
{{- end }}
{{- if $.Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice-dashboard
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (merge (dict "app.kubernetes.io/name" "sluice") ($.Values.dashboard.labels | default dict)) }}
data:
  sluice.json: {{ toJson ($.Files.Get "generated/dashboard.json") }}
{{- end }}
{{- if true }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sluice-unregister
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: sluice
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sluice
        app.kubernetes.io/component: unregister
    spec:
      serviceAccountName: sluice
      priorityClassName: {{ toJson (or $.Values.priorityClassName "sluice") }}
      enableServiceLinks: false
      securityContext: {{ toJson $.Values.podSecurityContext }}
      {{- if $.Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      {{- end }}
      {{- if $.Values.nodeSelector }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      {{- end }}
      {{- if $.Values.tolerations }}
      tolerations: {{ toJson $.Values.tolerations }}
      {{- end }}
      restartPolicy: Never
      containers:
        - name: unregister
          image: {{ toJson (empty $.Values.image.digest | ternary (printf "%v:%v" $.Values.image.repository (or $.Values.image.tag $.Chart.AppVersion)) (printf "%v@%v" $.Values.image.repository $.Values.image.digest)) }}
          imagePullPolicy: {{ toJson $.Values.image.pullPolicy }}
          securityContext: {{ toJson $.Values.securityContext }}
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - unregister
            - {{ toJson (printf "--lease=%v/%v" $.Release.Namespace (kindIs "invalid" ($.Values.config.lease).name | ternary "sluice" ($.Values.config.lease).name)) }}
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
{{- end }}
