# ClusterResourceQuota for clusters that are not OpenShift. Sluice keeps the status: see docs/openshift-quota.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourcequotas.quota.openshift.io
spec:
  group: quota.openshift.io
  scope: Cluster
  names:
    kind: ClusterResourceQuota
    listKind: ClusterResourceQuotaList
    plural: clusterresourcequotas
    singular: clusterresourcequota
    shortNames: [clusterquota]
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Used, type: string, jsonPath: .status.total.used }
        - { name: Hard, type: string, jsonPath: .status.total.hard }
      schema:
        openAPIV3Schema:
          type: object
          description: One budget for all the namespaces that a selector picks.
          required: [spec]
          properties:
            spec:
              type: object
              required: [selector, quota]
              properties:
                selector:
                  type: object
                  description: A namespace must match both parts.
                  properties:
                    annotations: { type: object, nullable: true, additionalProperties: { type: string } }
                    labels:
                      type: object
                      nullable: true
                      properties:
                        matchLabels: { type: object, additionalProperties: { type: string } }
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [key, operator]
                            properties:
                              key: { type: string }
                              operator: { type: string, enum: [In, NotIn, Exists, DoesNotExist] }
                              values: { type: array, items: { type: string } }
                quota:
                  type: object
                  description: As the spec of a ResourceQuota.
                  properties:
                    hard:
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                        pattern: '^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,9})?$'
                    scopes: { type: array, items: { type: string } }
                    scopeSelector:
                      type: object
                      properties:
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [scopeName, operator]
                            properties:
                              scopeName: { type: string }
                              operator: { type: string, enum: [In, NotIn, Exists, DoesNotExist] }
                              values: { type: array, items: { type: string } }
            status:
              type: object
              properties:
                total:
                  type: object
                  description: The limits in force, and the usage of all the namespaces together.
                  properties:
                    hard: { type: object, additionalProperties: { x-kubernetes-int-or-string: true } }
                    used: { type: object, additionalProperties: { x-kubernetes-int-or-string: true } }
                namespaces:
                  type: array
                  nullable: true
                  items:
                    type: object
                    required: [namespace]
                    properties:
                      namespace: { type: string }
                      status:
                        type: object
                        properties:
                          hard: { type: object, additionalProperties: { x-kubernetes-int-or-string: true } }
                          used: { type: object, additionalProperties: { x-kubernetes-int-or-string: true } }
                reservations:
                  type: array
                  description: Admitted requests whose objects may not be stored yet. The usage includes them.
                  items:
                    type: object
                    required: [id, operation, resource, namespace, name, uid, usage]
                    properties:
                      id: { type: string }
                      operation: { type: string }
                      resource: { type: string }
                      namespace: { type: string }
                      name: { type: string }
                      uid: { type: string }
                      usage: { type: object, additionalProperties: { x-kubernetes-int-or-string: true } }
