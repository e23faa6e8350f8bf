# RoleBindingRestrictions for clusters that are not OpenShift: see docs/openshift.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rolebindingrestrictions.authorization.openshift.io
spec:
  group: authorization.openshift.io
  scope: Namespaced
  names:
    kind: RoleBindingRestriction
    listKind: RoleBindingRestrictionList
    plural: rolebindingrestrictions
    singular: rolebindingrestriction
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
                    users: &names { type: array, nullable: true, items: { type: string } }
                    groups: *names
                    labels: &selectors
                      type: array
                      nullable: true
                      items:
                        type: object
                        properties:
                          matchLabels: { type: object, additionalProperties: { type: string } }
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required: [key, operator]
                              properties: { key: { type: string }, operator: { type: string }, values: *names }
                grouprestriction:
                  type: object
                  nullable: true
                  description: Groups by name, or by the labels of their Group.
                  properties: { groups: *names, labels: *selectors }
                serviceaccountrestriction:
                  type: object
                  nullable: true
                  description: Service accounts by namespace, or one by one.
                  properties:
                    namespaces: *names
                    serviceaccounts:
                      type: array
                      nullable: true
                      items: { type: object, properties: { name: { type: string }, namespace: { type: string } } }
