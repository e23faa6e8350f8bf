# Written by `npm run chart:sync` from src/install/.
objects:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: clusterresourcequotas.quota.openshift.io }
    spec:
      group: quota.openshift.io
      scope: Cluster
      names:
        kind: ClusterResourceQuota
        listKind: ClusterResourceQuotaList
        plural: clusterresourcequotas
        singular: clusterresourcequota
        shortNames: [ clusterquota ]
      versions:
        - name: v1
          served: true
          storage: true
          subresources:
            status: {}
          additionalPrinterColumns:
            - { name: Used, type: string, jsonPath: .status.total.used }
            - { name: Hard, type: string, jsonPath: .status.total.hard }
          schema:
            openAPIV3Schema:
              type: object
              description: One budget for all the namespaces that a selector picks.
              required: [ spec ]
              properties:
                spec:
                  type: object
                  required: [ selector, quota ]
                  properties:
                    selector:
                      type: object
                      description: A namespace must match both parts.
                      properties:
                        annotations:
                          type: object
                          nullable: true
                          additionalProperties: { type: string }
                        labels:
                          type: object
                          nullable: true
                          properties:
                            matchLabels:
                              type: object
                              additionalProperties: { type: string }
                            matchExpressions:
                              type: array
                              items:
                                type: object
                                required: [ key, operator ]
                                properties:
                                  key: { type: string }
                                  operator:
                                    type: string
                                    enum: [ In, NotIn, Exists, DoesNotExist ]
                                  values:
                                    type: array
                                    items: { type: string }
                    quota:
                      type: object
                      description: As the spec of a ResourceQuota.
                      properties:
                        hard:
                          type: object
                          additionalProperties: { x-kubernetes-int-or-string: true, pattern: "^[+-]?(\\d+\\.?\\d*|\\.\\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\\d{1,9})?$" }
                        scopes:
                          type: array
                          items: { type: string }
                        scopeSelector:
                          type: object
                          properties:
                            matchExpressions:
                              type: array
                              items:
                                type: object
                                required: [ scopeName, operator ]
                                properties:
                                  scopeName: { type: string }
                                  operator:
                                    type: string
                                    enum: [ In, NotIn, Exists, DoesNotExist ]
                                  values:
                                    type: array
                                    items: { type: string }
                status:
                  type: object
                  properties:
                    total:
                      type: object
                      description: The limits in force, and the usage of all the namespaces together.
                      properties:
                        hard:
                          type: object
                          additionalProperties: { x-kubernetes-int-or-string: true }
                        used:
                          type: object
                          additionalProperties: { x-kubernetes-int-or-string: true }
                    namespaces:
                      type: array
                      nullable: true
                      items:
                        type: object
                        required: [ namespace ]
                        properties:
                          namespace: { type: string }
                          status:
                            type: object
                            properties:
                              hard:
                                type: object
                                additionalProperties: { x-kubernetes-int-or-string: true }
                              used:
                                type: object
                                additionalProperties: { x-kubernetes-int-or-string: true }
                    reservations:
                      type: array
                      description: Admitted requests whose objects may not be stored yet. The usage includes them.
                      items:
                        type: object
                        required: [ id, operation, resource, namespace, name, uid, usage ]
                        properties:
                          id: { type: string }
                          operation: { type: string }
                          resource: { type: string }
                          namespace: { type: string }
                          name: { type: string }
                          uid: { type: string }
                          usage:
                            type: object
                            additionalProperties: { x-kubernetes-int-or-string: true }
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: rolebindingrestrictions.authorization.openshift.io }
    spec:
      group: authorization.openshift.io
      scope: Namespaced
      names: { kind: RoleBindingRestriction, listKind: RoleBindingRestrictionList, plural: rolebindingrestrictions, singular: rolebindingrestriction }
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              description: Subjects that may be given roles in this namespace. Once there is one, no other subject may.
              properties:
                spec:
                  type: object
                  description: Holds exactly one of the three restrictions.
                  properties:
                    userrestriction:
                      type: object
                      nullable: true
                      description: Users by name, by membership of a Group, or by the labels of their User.
                      properties:
                        users:
                          type: array
                          nullable: true
                          items: { type: string }
                        groups:
                          type: array
                          nullable: true
                          items: { type: string }
                        labels:
                          type: array
                          nullable: true
                          items:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties: { type: string }
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required: [ key, operator ]
                                  properties:
                                    key: { type: string }
                                    operator: { type: string }
                                    values:
                                      type: array
                                      nullable: true
                                      items: { type: string }
                    grouprestriction:
                      type: object
                      nullable: true
                      description: Groups by name, or by the labels of their Group.
                      properties:
                        groups:
                          type: array
                          nullable: true
                          items: { type: string }
                        labels:
                          type: array
                          nullable: true
                          items:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties: { type: string }
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required: [ key, operator ]
                                  properties:
                                    key: { type: string }
                                    operator: { type: string }
                                    values:
                                      type: array
                                      nullable: true
                                      items: { type: string }
                    serviceaccountrestriction:
                      type: object
                      nullable: true
                      description: Service accounts by namespace, or one by one.
                      properties:
                        namespaces:
                          type: array
                          nullable: true
                          items: { type: string }
                        serviceaccounts:
                          type: array
                          nullable: true
                          items:
                            type: object
                            properties:
                              name: { type: string }
                              namespace: { type: string }
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: securitycontextconstraints.security.openshift.io }
    spec:
      group: security.openshift.io
      scope: Cluster
      names:
        kind: SecurityContextConstraints
        listKind: SecurityContextConstraintsList
        plural: securitycontextconstraints
        singular: securitycontextconstraints
        shortNames: [ scc ]
      versions:
        - name: v1
          served: true
          storage: true
          additionalPrinterColumns:
            - { name: Priority, type: integer, jsonPath: .priority }
            - { name: Privileged, type: boolean, jsonPath: .allowPrivilegedContainer }
            - { name: User, type: string, jsonPath: .runAsUser.type }
            - { name: SELinux, type: string, jsonPath: .seLinuxContext.type }
            - { name: Volumes, type: string, jsonPath: .volumes, priority: 1 }
          schema:
            openAPIV3Schema:
              type: object
              description: What a pod may ask for, and the settings it gets when it asks for nothing.
              required: [ runAsUser, seLinuxContext ]
              properties:
                apiVersion: { type: string }
                kind: { type: string }
                metadata: { type: object }
                priority: { type: integer, format: int32, nullable: true }
                users:
                  type: array
                  nullable: true
                  items: { type: string }
                groups:
                  type: array
                  nullable: true
                  items: { type: string }
                allowPrivilegedContainer: { type: boolean }
                allowPrivilegeEscalation: { type: boolean, nullable: true }
                defaultAllowPrivilegeEscalation: { type: boolean, nullable: true }
                readOnlyRootFilesystem: { type: boolean }
                allowHostDirVolumePlugin: { type: boolean }
                allowHostIPC: { type: boolean }
                allowHostNetwork: { type: boolean }
                allowHostPID: { type: boolean }
                allowHostPorts: { type: boolean }
                userNamespaceLevel:
                  type: string
                  enum: [ AllowHostLevel, RequirePodLevel ]
                  default: AllowHostLevel
                allowedCapabilities:
                  type: array
                  nullable: true
                  items: { type: string }
                defaultAddCapabilities:
                  type: array
                  nullable: true
                  items: { type: string }
                requiredDropCapabilities:
                  type: array
                  nullable: true
                  items: { type: string }
                allowedUnsafeSysctls:
                  type: array
                  nullable: true
                  items: { type: string }
                forbiddenSysctls:
                  type: array
                  nullable: true
                  items: { type: string }
                seccompProfiles:
                  type: array
                  nullable: true
                  items: { type: string }
                volumes:
                  type: array
                  nullable: true
                  items: { type: string }
                allowedFlexVolumes:
                  type: array
                  nullable: true
                  items:
                    type: object
                    required: [ driver ]
                    properties:
                      driver: { type: string }
                runAsUser:
                  type: object
                  required: [ type ]
                  properties:
                    type: { type: string }
                    uid: { type: integer, format: int64 }
                    uidRangeMin: { type: integer, format: int64 }
                    uidRangeMax: { type: integer, format: int64 }
                seLinuxContext:
                  type: object
                  required: [ type ]
                  properties:
                    type: { type: string }
                    seLinuxOptions:
                      type: object
                      properties:
                        user: { type: string }
                        role: { type: string }
                        type: { type: string }
                        level: { type: string }
                fsGroup:
                  type: object
                  nullable: true
                  properties:
                    type: { type: string }
                    ranges:
                      type: array
                      items:
                        type: object
                        properties:
                          min: { type: integer, format: int64 }
                          max: { type: integer, format: int64 }
                supplementalGroups:
                  type: object
                  nullable: true
                  properties:
                    type: { type: string }
                    ranges:
                      type: array
                      items:
                        type: object
                        properties:
                          min: { type: integer, format: int64 }
                          max: { type: integer, format: int64 }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: sluice:restricted-endpoints }
    rules:
      - { apiGroups: [ "" ], resources: [ endpoints/restricted ], verbs: [ create ] }
      - { apiGroups: [ discovery.k8s.io ], resources: [ endpointslices/restricted ], verbs: [ create ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: { name: sluice:restricted-endpoints }
    roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice:restricted-endpoints }
    subjects:
      - { kind: ServiceAccount, namespace: kube-system, name: endpoint-controller }
      - { kind: ServiceAccount, namespace: kube-system, name: endpointslice-controller }
      - { kind: ServiceAccount, namespace: kube-system, name: endpointslicemirroring-controller }
      - { apiGroup: rbac.authorization.k8s.io, kind: User, name: system:kube-controller-manager }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: sluice:set-ingress-hosts
      labels: { rbac.authorization.k8s.io/aggregate-to-edit: "true" }
    rules:
      - { apiGroups: [ route.openshift.io ], resources: [ routes/custom-host ], verbs: [ create ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: sluice:change-ingress-hosts }
    rules:
      - { apiGroups: [ route.openshift.io ], resources: [ routes/custom-host ], verbs: [ create, update ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:restricted-v3 }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ restricted-v3 ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:restricted-v2 }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ restricted-v2 ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:restricted }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ restricted ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:nonroot-v2 }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ nonroot-v2 ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:nonroot }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ nonroot ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:anyuid }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ anyuid ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:nested-container }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ nested-container ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:hostnetwork-v2 }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ hostnetwork-v2 ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:hostnetwork }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ hostnetwork ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:hostmount-anyuid }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ hostmount-anyuid ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:hostmount-anyuid-v2 }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ hostmount-anyuid-v2 ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:hostaccess }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ hostaccess ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: system:openshift:scc:privileged }
    rules:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], resourceNames: [ privileged ], verbs: [ use ] }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: { name: system:openshift:scc:restricted-v2 }
    roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: system:openshift:scc:restricted-v2 }
    subjects:
      - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: system:authenticated }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: { name: system:openshift:scc:restricted-v3 }
    roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: system:openshift:scc:restricted-v3 }
    subjects:
      - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: system:authenticated }
