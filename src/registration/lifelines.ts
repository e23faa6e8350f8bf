// What must work while Sluice is down, or it could never come back. Each exemption is added only to a webhook
// whose rules can match it, as the API server evaluates them on every call.
import type { HookPlan } from "../admission/hooks.ts";
import { OBJECT_GROUP, OBJECT_KINDS } from "../plan/objects/kinds.ts";
import type { HookSettings } from "../sdk/plugin.ts";
import type { SelectorRequirement } from "../kube/selectors.ts";
import type { WebhookRule } from "./configurations.ts";
import { canMatch, type Traffic } from "./rules.ts";

export interface OwnObjects {
  ownNamespace: string | undefined;
  /** The `--cert-secret`, which may lie outside Sluice's own namespace. */
  certificateSecret?: { namespace: string; name: string };
}

type MatchCondition = NonNullable<HookSettings["matchConditions"]>[number];

interface Lifeline {
  name: string;
  traffic: Traffic[];
  /** CEL that is true for the requests to let through. */
  when: string;
}

const isResource = (group: string, ...resources: string[]) =>
  `request.resource.group == '${group}' && request.resource.resource in ['${resources.join("', '")}']`;

function reviews(name: string, group: string, resources: string[]): Lifeline {
  const scopeOf = (resource: string) => (resource.startsWith("local") ? "Namespaced" : "Cluster");
  return {
    name,
    traffic: resources.map((resource) => ({ group, resource, scope: scopeOf(resource), operation: "CREATE" })),
    when: isResource(group, ...resources),
  };
}

const CLUSTER_LIFELINES: readonly Lifeline[] = [
  {
    name: "leases",
    traffic: [{ group: "coordination.k8s.io", resource: "leases", scope: "Namespaced" }],
    when: isResource("coordination.k8s.io", "leases"),
  },
  reviews("access-reviews", "authorization.k8s.io", [
    "subjectaccessreviews",
    "localsubjectaccessreviews",
    "selfsubjectaccessreviews",
    "selfsubjectrulesreviews",
  ]),
  reviews("token-reviews", "authentication.k8s.io", ["tokenreviews", "selfsubjectreviews"]),
  {
    name: "node-status",
    traffic: [{ group: "", resource: "nodes/status", scope: "Cluster", operation: "UPDATE" }],
    // An empty field is absent from the request, and reading it would be an error.
    when: `${isResource("", "nodes")} && has(request.subResource) && request.subResource == 'status'`,
  },
];

/** `resource` may name a subresource, as `nodes/status` does. */
export const isLifeline = (group: string, resource: string) =>
  CLUSTER_LIFELINES.some(({ traffic }) => traffic.some((it) => it.group === group && it.resource === resource));

function secretLifelines({ ownNamespace, certificateSecret: secret }: OwnObjects): Lifeline[] {
  if (!secret || secret.namespace === ownNamespace) return [];
  const isNamed = `request.namespace == ${JSON.stringify(secret.namespace)} && request.name == ${JSON.stringify(secret.name)}`;
  return [
    {
      name: "certificate-secret",
      traffic: [{ group: "", resource: "secrets", scope: "Namespaced" }],
      when: `${isResource("", "secrets")} && has(request.name) && ${isNamed}`,
    },
  ];
}

/** Even while Sluice is down, a policy object blocks no policy's removal. A tenant's judges no policy at all. */
function policyLifeline(objects: NonNullable<HookPlan["objects"]>): Lifeline {
  const resources = OBJECT_KINDS.flatMap(({ resource }) => [resource, `${resource}/status`]);
  const scopes = ["Cluster", "Namespaced"] as const;
  const isRemoval = objects === "tenant" ? "" : " && (request.operation == 'DELETE' || has(request.subResource))";
  return {
    name: "policies",
    traffic: resources.flatMap((resource) => scopes.map((scope) => ({ group: OBJECT_GROUP, resource, scope }))),
    when: `request.resource.group == '${OBJECT_GROUP}'${isRemoval}`,
  };
}

export function lifelineConditions({ rules, objects }: HookPlan, own: OwnObjects): MatchCondition[] {
  return [...CLUSTER_LIFELINES, ...secretLifelines(own), ...(objects ? [policyLifeline(objects)] : [])]
    .filter(({ traffic }) => traffic.some((request) => rules.some((rule) => canMatch(rule, request))))
    .map(({ name, when }) => ({ name: `sluice.internal/skip-${name}`, expression: `!(${when})` }));
}

/** Of cluster-scoped objects a namespaceSelector applies to Namespaces alone, and Sluice's own is exempt too. */
const reachesNamespaces = (rule: WebhookRule) =>
  rule.scope !== "Cluster" ||
  ["namespaces", "namespaces/status", "namespaces/finalize"].some((resource) =>
    canMatch(rule, { group: "", resource, scope: "Cluster" }),
  );

export function lifelineTerms(
  { rules, seesOwnNamespace }: HookPlan,
  { ownNamespace }: OwnObjects,
): SelectorRequirement[] {
  if (ownNamespace === undefined || seesOwnNamespace || !rules.some(reachesNamespaces)) return [];
  return [{ key: "kubernetes.io/metadata.name", operator: "NotIn", values: [ownNamespace] }];
}
