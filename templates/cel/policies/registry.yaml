apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: registry
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE] }
  variables:
    - name: foreign
      expression: >-
        (object.spec.containers + object.spec.?initContainers.orValue([]))
          .map(it, it.image).filter(it, !it.startsWith('registry.example.com/'))
  validations:
    - expression: size(variables.foreign) == 0
      messageExpression: string(variables.foreign[0]) + ' is not from registry.example.com'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: registry
spec:
  policyName: registry
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions: [{ key: team, operator: Exists }]
