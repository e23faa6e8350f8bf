// Kubernetes' rules for the spec and the amounts of a ResourceQuota, which a ClusterResourceQuota embeds.
import { shape } from "../../../sdk/index.ts";
import { labelKeyFault, operatorFaults, Quantity } from "../../../sdk/kube.ts";
import { each, fault, faultIn, oneOf, type Faults } from "./faults.ts";

export const amounts = shape.map(shape.nullable(shape.stringOrNumber));

export const quotaSpec = shape.object({
  hard: amounts,
  scopes: shape.strings,
  scopeSelector: shape.object({
    matchExpressions: shape.list(
      shape.object({ scopeName: shape.string, operator: shape.string, values: shape.strings }),
    ),
  }),
});

const inEachForm = (name: string) => [name, `requests.${name}`, `limits.${name}`];

const OF_PODS = ["pods", ...inEachForm("cpu"), ...inEachForm("memory")];
const COUNTED = new Set([
  "configmaps",
  "persistentvolumeclaims",
  "pods",
  "replicationcontrollers",
  "resourcequotas",
  "secrets",
  "services",
  "services.loadbalancers",
  "services.nodeports",
]);
const STANDARD = new Set([...COUNTED, ...OF_PODS, ...inEachForm("ephemeral-storage"), "requests.storage"]);

/** The standard resources that each scope can limit, and whether its selector takes values. */
const SCOPES = new Map([
  ["Terminating", { limits: OF_PODS, takesValues: false }],
  ["NotTerminating", { limits: OF_PODS, takesValues: false }],
  ["BestEffort", { limits: ["pods"], takesValues: false }],
  ["NotBestEffort", { limits: OF_PODS, takesValues: false }],
  ["CrossNamespacePodAffinity", { limits: OF_PODS, takesValues: false }],
  ["PriorityClass", { limits: OF_PODS, takesValues: true }],
  ["VolumeAttributesClass", { limits: ["persistentvolumeclaims", "requests.storage"], takesValues: true }],
]);

const isStandard = (name: string) => STANDARD.has(name) || /^(?:requests\.)?hugepages-/.test(name);

/** A device or a count of objects, such as `example.com/gpu` or `count/jobs.batch`. */
const isExtended = (name: string) =>
  name.includes("/") &&
  !name.includes("kubernetes.io/") &&
  !name.startsWith("requests.") &&
  !labelKeyFault(`requests.${name}`);

function amountFault(name: string, value: unknown): string | undefined {
  const amount = Quantity.parse(value ?? 0);
  if (!amount) return "must be a quantity, such as 10, 500m or 2Gi";
  if (amount.sign() < 0) return "must not be negative";
  const isCount = COUNTED.has(name) || isExtended(name);
  return isCount && amount.milliValue() % 1000n !== 0n ? "must be a whole number" : undefined;
}

export function* amountFaults(field: string, resources: shape.Infer<typeof amounts> | null | undefined): Faults {
  for (const [name, value] of Object.entries(resources ?? {})) {
    const entry = `${field}[${name}]`;
    yield* faultIn(entry, labelKeyFault(name));
    if (!name.includes("/") && !isStandard(name)) yield fault(entry, "must be a standard resource, or have a prefix");
    yield* faultIn(entry, amountFault(name, value));
  }
}

function* oppositeScopes(field: string, scopes: readonly unknown[]): Faults {
  for (const scope of ["Terminating", "BestEffort"]) {
    if (scopes.includes(scope) && scopes.includes(`Not${scope}`)) yield fault(field, `${scope} excludes Not${scope}`);
  }
}

export function* quotaSpecFaults(field: string, spec: shape.Infer<typeof quotaSpec>): Faults {
  const standard = Object.keys(spec.hard ?? {}).filter(isStandard);
  function* scopeFaults(scopeField: string, scope: string | null | undefined): Faults {
    yield* oneOf(scopeField, scope, [...SCOPES.keys()]);
    const limits = SCOPES.get(scope ?? "")?.limits;
    const misfit = limits && standard.find((name) => !limits.includes(name));
    if (misfit) yield fault(scopeField, `a quota with the scope ${scope} cannot limit ${misfit}`);
  }

  yield* amountFaults(`${field}.hard`, spec.hard);
  yield* each(`${field}.scopes`, spec.scopes, scopeFaults);
  yield* oppositeScopes(`${field}.scopes`, spec.scopes ?? []);

  const termsField = `${field}.scopeSelector.matchExpressions`;
  const terms = spec.scopeSelector?.matchExpressions ?? [];
  yield* each(termsField, terms, function* (termField, term) {
    yield* scopeFaults(`${termField}.scopeName`, term.scopeName);
    if (SCOPES.get(term.scopeName ?? "")?.takesValues === false && term.operator !== "Exists") {
      yield fault(`${termField}.operator`, `must be Exists for the scope ${term.scopeName}`);
    }
    yield* operatorFaults(term, termField);
  });
  yield* oppositeScopes(
    termsField,
    terms.map(({ scopeName }) => scopeName),
  );
}
