const API = "admissionregistration.k8s.io";

export const on = (resource, more = {}) => ({
  apiGroups: [""],
  apiVersions: ["v1"],
  resources: [resource],
  operations: ["CREATE", "UPDATE"],
  ...more,
});

function bound(apiVersion, kind, name, spec, binding) {
  const { rule = on("configmaps"), ...rest } = spec;
  return [
    { apiVersion, kind, metadata: { name }, spec: { matchConstraints: { resourceRules: [rule] }, ...rest } },
    { apiVersion, kind: `${kind}Binding`, metadata: { name }, spec: { policyName: name, ...binding } },
  ];
}

/** A policy and its binding, on ConfigMaps unless `spec.rule` says otherwise. A text is a validation's expression. */
export function vap(name, validations, spec = {}, binding = {}) {
  const all = [validations].flat().map((it) => (typeof it === "string" ? { expression: it } : it));
  const actions = { validationActions: ["Deny"], ...binding };
  return bound(`${API}/v1`, "ValidatingAdmissionPolicy", name, { validations: all, ...spec }, actions);
}

/** An expression that begins with `[` is a JSON patch. */
export function map(name, expressions, spec = {}, binding = {}) {
  const mutations = [expressions]
    .flat()
    .map((expression) =>
      expression.startsWith("[")
        ? { patchType: "JSONPatch", jsonPatch: { expression } }
        : { patchType: "ApplyConfiguration", applyConfiguration: { expression } },
    );
  return bound(
    `${API}/v1beta1`,
    "MutatingAdmissionPolicy",
    name,
    { reinvocationPolicy: "Never", mutations, ...spec },
    binding,
  );
}

export const labelled = (matchLabels) => ({ matchResources: { objectSelector: { matchLabels } } });

export const settings = (data = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "settings", namespace: "shop", ...metadata },
  data,
});

export const crd = (kind, plural, spec = { type: "object", "x-kubernetes-preserve-unknown-fields": true }) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.example.com` },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind, plural },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
      },
    ],
  },
});
