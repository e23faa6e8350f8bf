export const matching = (resource, more = {}) => ({
  resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: [resource] }],
  ...more,
});

/** `name` may be `namespace/name`. */
export function policyObject(kind, name, spec) {
  const [own, namespace] = name.split("/").reverse();
  return { apiVersion: "policies.kyverno.io/v1", kind, metadata: { name: own, namespace }, spec };
}

/** Holds ConfigMaps to the expression. With a namespace in its name, it is a tenant's. */
export const validatingPolicy = (name, expression, more = {}) =>
  policyObject(`${name.includes("/") ? "Namespaced" : ""}ValidatingPolicy`, name, {
    matchConstraints: matching("configmaps"),
    validations: [{ expression, message: `${name} says no` }],
    ...more,
  });

export const exceptionFor = (name, policy, expression = "true") =>
  policyObject("PolicyException", name, {
    policyRefs: [{ kind: "ValidatingPolicy", name: policy }],
    matchConditions: [{ name: "when", expression }],
  });
