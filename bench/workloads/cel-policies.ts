// Generated ValidatingAdmissionPolicies, which the typical pod passes.
const API = "admissionregistration.k8s.io/v1";

const CHECKS = [
  (n: number) => `variables.all.all(c, !c.image.startsWith('registry-${n}.invalid/'))`,
  (n: number) => `variables.all.all(c, c.?env.orValue([]).all(e, !e.name.matches('^(?i)forbidden_${n}_')))`,
  (n: number) =>
    `variables.all.all(c, !(c.?securityContext.?capabilities.?add.orValue([]).exists(it, it == 'CAP_${n}')))`,
  (n: number) =>
    `variables.all.all(c, quantity(c.?resources.?limits.?memory.orValue('0')).isLessThan(quantity('${64 + n}Gi')))`,
  (n: number) => `object.spec.?volumes.orValue([]).all(v, !has(v.hostPath) || v.hostPath.path != '/srv/${n}')`,
];

const rule = (group: string, resource: string) => ({
  apiGroups: [group],
  apiVersions: ["v1"],
  resources: [resource],
  operations: ["CREATE", "UPDATE"],
});

/** What keeps a policy from matching the pod. */
export const MISSES = {
  resource: (n: number) => ({ resourceRules: [rule("example.com", `kind${n}s`)] }),
  namespaceSelector: (n: number) => ({ namespaceSelector: { matchLabels: { team: `team-${n}` } } }),
  objectSelector: (n: number) => ({ objectSelector: { matchLabels: { tier: `tier-${n}` } } }),
};

/** A policy and its binding. */
export function celPolicy(n: number, matching: object = {}): object[] {
  const metadata = { name: `policy-${n}` };
  const spec = {
    matchConstraints: { resourceRules: [rule("", "pods")], ...matching },
    variables: [{ name: "all", expression: "object.spec.containers + object.spec.?initContainers.orValue([])" }],
    validations: [{ expression: CHECKS[n % CHECKS.length]!(n), message: `check ${n} fails` }],
  };
  return [
    { apiVersion: API, kind: "ValidatingAdmissionPolicy", metadata, spec },
    {
      apiVersion: API,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: metadata.name, validationActions: ["Deny"] },
    },
  ];
}

export const matchingPolicies = (count: number) => Array.from({ length: count }, (_, n) => celPolicy(n)).flat();

/** An image that the first policy refuses. */
export const REFUSED_IMAGE = "registry-0.invalid/web:1";
