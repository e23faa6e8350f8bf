# RestrictedEndpointsAdmission: Kubernetes' own controllers must go on listing pods' addresses.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "sluice:restricted-endpoints" }
rules:
  - { apiGroups: [""], resources: [endpoints/restricted], verbs: [create] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices/restricted], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "sluice:restricted-endpoints" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "sluice:restricted-endpoints" }
subjects:
  - { kind: ServiceAccount, namespace: kube-system, name: endpoint-controller }
  - { kind: ServiceAccount, namespace: kube-system, name: endpointslice-controller }
  - { kind: ServiceAccount, namespace: kube-system, name: endpointslicemirroring-controller }
  # The same controllers, where they run without --use-service-account-credentials.
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:kube-controller-manager" }
---
# IngressAdmission: whoever holds edit or admin in a namespace may create an Ingress with host names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "sluice:set-ingress-hosts"
  labels: { rbac.authorization.k8s.io/aggregate-to-edit: "true" }
rules:
  - { apiGroups: [route.openshift.io], resources: [routes/custom-host], verbs: [create] }
---
# Bind this to those who may also change them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "sluice:change-ingress-hosts" }
rules:
  - { apiGroups: [route.openshift.io], resources: [routes/custom-host], verbs: [create, update] }
