# SecurityContextConstraints for clusters that are not OpenShift. Sluice supplies the defaults: see docs/openshift-scc.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: securitycontextconstraints.security.openshift.io
spec:
  group: security.openshift.io
  scope: Cluster
  names:
    kind: SecurityContextConstraints
    listKind: SecurityContextConstraintsList
    plural: securitycontextconstraints
    singular: securitycontextconstraints
    shortNames: [scc]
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
          # An SCC without these two cannot be used, and would refuse every pod.
          required: [runAsUser, seLinuxContext]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            priority: { type: integer, format: int32, nullable: true }
            users: &names { type: array, nullable: true, items: { type: string } }
            groups: *names
            allowPrivilegedContainer: { type: boolean }
            allowPrivilegeEscalation: { type: boolean, nullable: true }
            defaultAllowPrivilegeEscalation: { type: boolean, nullable: true }
            readOnlyRootFilesystem: { type: boolean }
            allowHostDirVolumePlugin: { type: boolean }
            allowHostIPC: { type: boolean }
            allowHostNetwork: { type: boolean }
            allowHostPID: { type: boolean }
            allowHostPorts: { type: boolean }
            userNamespaceLevel: { type: string, enum: [AllowHostLevel, RequirePodLevel], default: AllowHostLevel }
            allowedCapabilities: *names
            defaultAddCapabilities: *names
            requiredDropCapabilities: *names
            allowedUnsafeSysctls: *names
            forbiddenSysctls: *names
            seccompProfiles: *names
            volumes: *names
            allowedFlexVolumes:
              type: array
              nullable: true
              items: { type: object, required: [driver], properties: { driver: { type: string } } }
            runAsUser:
              type: object
              required: [type]
              properties:
                type: { type: string }
                uid: &id { type: integer, format: int64 }
                uidRangeMin: *id
                uidRangeMax: *id
            seLinuxContext:
              type: object
              required: [type]
              properties:
                type: { type: string }
                seLinuxOptions:
                  type: object
                  properties:
                    user: { type: string }
                    role: { type: string }
                    type: { type: string }
                    level: { type: string }
            fsGroup: &groupStrategy
              type: object
              nullable: true
              properties:
                type: { type: string }
                ranges: { type: array, items: { type: object, properties: { min: *id, max: *id } } }
            supplementalGroups: *groupStrategy
