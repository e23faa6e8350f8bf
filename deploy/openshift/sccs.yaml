# OpenShift's standard SCCs for other clusters, a ClusterRole that grants each, and the grants that everyone has.
# Apply crds/securitycontextconstraints.yaml first. A switch left out is off, but allowPrivilegeEscalation is on.
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: restricted-v3
  annotations: { kubernetes.io/description: "Like restricted-v2, in a user namespace of the pod's own." }
userNamespaceLevel: RequirePodLevel
runAsUser: { type: MustRunAsRange, uidRangeMin: 1000, uidRangeMax: 65534 }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: MustRunAs, ranges: [{ min: 1000, max: 65534 }] }
supplementalGroups: { type: MustRunAs, ranges: [{ min: 1000, max: 65534 }] }
allowPrivilegeEscalation: false
requiredDropCapabilities: [ALL]
allowedCapabilities: [NET_BIND_SERVICE]
seccompProfiles: [runtime/default]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: restricted-v2
  annotations: { kubernetes.io/description: "The namespace's ids, no capabilities and nothing of the host." }
runAsUser: { type: MustRunAsRange }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: MustRunAs }
supplementalGroups: { type: RunAsAny }
allowPrivilegeEscalation: false
requiredDropCapabilities: [ALL]
allowedCapabilities: [NET_BIND_SERVICE]
seccompProfiles: [runtime/default]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: restricted
  annotations: { kubernetes.io/description: "The namespace's ids and nothing of the host; most capabilities stay." }
runAsUser: { type: MustRunAsRange }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: MustRunAs }
supplementalGroups: { type: RunAsAny }
requiredDropCapabilities: [KILL, MKNOD, SETUID, SETGID]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: nonroot-v2
  annotations: { kubernetes.io/description: "Like restricted-v2, as any user but root." }
runAsUser: { type: MustRunAsNonRoot }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: RunAsAny }
supplementalGroups: { type: RunAsAny }
allowPrivilegeEscalation: false
requiredDropCapabilities: [ALL]
allowedCapabilities: [NET_BIND_SERVICE]
seccompProfiles: [runtime/default]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: nonroot
  annotations: { kubernetes.io/description: "Like restricted, as any user but root." }
runAsUser: { type: MustRunAsNonRoot }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: RunAsAny }
supplementalGroups: { type: RunAsAny }
requiredDropCapabilities: [KILL, MKNOD, SETUID, SETGID]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: anyuid
  annotations: { kubernetes.io/description: "Any user, root included, and nothing of the host." }
priority: 10
groups: ["system:cluster-admins"]
runAsUser: { type: RunAsAny }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: RunAsAny }
supplementalGroups: { type: RunAsAny }
requiredDropCapabilities: [MKNOD]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: nested-container
  annotations: { kubernetes.io/description: "For a container engine inside a pod with its own user namespace." }
userNamespaceLevel: RequirePodLevel
runAsUser: { type: MustRunAsRange, uidRangeMin: 0, uidRangeMax: 65534 }
seLinuxContext: { type: MustRunAs, seLinuxOptions: { type: container_engine_t } }
fsGroup: { type: MustRunAs, ranges: [{ min: 0, max: 65534 }] }
supplementalGroups: { type: MustRunAs, ranges: [{ min: 0, max: 65534 }] }
allowedCapabilities: [SETUID, SETGID]
seccompProfiles: ["*"]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: hostnetwork-v2
  annotations: { kubernetes.io/description: "Like restricted-v2, with the node's network and ports." }
allowHostNetwork: true
allowHostPorts: true
runAsUser: { type: MustRunAsRange }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: MustRunAs }
supplementalGroups: { type: MustRunAs }
allowPrivilegeEscalation: false
requiredDropCapabilities: [ALL]
allowedCapabilities: [NET_BIND_SERVICE]
seccompProfiles: [runtime/default]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: hostnetwork
  annotations: { kubernetes.io/description: "Like restricted, with the node's network and ports." }
allowHostNetwork: true
allowHostPorts: true
runAsUser: { type: MustRunAsRange }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: MustRunAs }
supplementalGroups: { type: MustRunAs }
requiredDropCapabilities: [KILL, MKNOD, SETUID, SETGID]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: hostmount-anyuid
  annotations: { kubernetes.io/description: "Any user, with the node's files. Whoever has it can take the node." }
allowHostDirVolumePlugin: true
runAsUser: { type: RunAsAny }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: RunAsAny }
supplementalGroups: { type: RunAsAny }
requiredDropCapabilities: [MKNOD]
volumes:
  [configMap, csi, downwardAPI, emptyDir, ephemeral, hostPath, image, nfs, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: hostmount-anyuid-v2
  annotations: { kubernetes.io/description: "Like hostmount-anyuid, with any SELinux label." }
allowHostDirVolumePlugin: true
runAsUser: { type: RunAsAny }
seLinuxContext: { type: RunAsAny }
fsGroup: { type: RunAsAny }
supplementalGroups: { type: RunAsAny }
requiredDropCapabilities: [MKNOD]
volumes:
  [configMap, csi, downwardAPI, emptyDir, ephemeral, hostPath, image, nfs, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: hostaccess
  annotations: { kubernetes.io/description: "The node's files, network and processes, under the namespace's ids." }
allowHostNetwork: true
allowHostPorts: true
allowHostPID: true
allowHostIPC: true
allowHostDirVolumePlugin: true
runAsUser: { type: MustRunAsRange }
seLinuxContext: { type: MustRunAs }
fsGroup: { type: MustRunAs }
supplementalGroups: { type: RunAsAny }
requiredDropCapabilities: [KILL, MKNOD, SETUID, SETGID]
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, hostPath, image, persistentVolumeClaim, projected, secret]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: privileged
  annotations: { kubernetes.io/description: "No limits. For cluster administration only." }
users: ["system:admin"]
groups: ["system:cluster-admins", "system:nodes", "system:masters"]
allowPrivilegedContainer: true
allowHostNetwork: true
allowHostPorts: true
allowHostPID: true
allowHostIPC: true
allowHostDirVolumePlugin: true
runAsUser: { type: RunAsAny }
seLinuxContext: { type: RunAsAny }
fsGroup: { type: RunAsAny }
supplementalGroups: { type: RunAsAny }
allowedCapabilities: ["*"]
allowedUnsafeSysctls: ["*"]
seccompProfiles: ["*"]
volumes: ["*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:restricted-v3" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [restricted-v3]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:restricted-v2" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [restricted-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:restricted" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [restricted]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:nonroot-v2" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:nonroot" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:anyuid" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [anyuid]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:nested-container" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nested-container]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:hostnetwork-v2" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [hostnetwork-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:hostnetwork" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [hostnetwork]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:hostmount-anyuid" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [hostmount-anyuid]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:hostmount-anyuid-v2" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [hostmount-anyuid-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:hostaccess" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [hostaccess]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:openshift:scc:privileged" }
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [privileged]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "system:openshift:scc:restricted-v2" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:openshift:scc:restricted-v2" }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated" }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "system:openshift:scc:restricted-v3" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:openshift:scc:restricted-v3" }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated" }]
