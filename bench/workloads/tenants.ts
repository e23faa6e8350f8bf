// A cluster of many tenants, each a Namespace with nine RoleBindings, and reviews spread over them.
import { type Case, mostly, VARYING } from "../generator/case.ts";
import { creationOf, typicalPod } from "./pod.ts";
import { namespaceOf } from "./pod-policy.ts";

const OBJECTS_PER_TENANT = 10;
const apiGroup = "rbac.authorization.k8s.io";

export const numbered = (number: number) => String(number).padStart(VARYING.length, "0");

/** Each draws a number below `count`. In `skewed` the nth is drawn about 1/n as often as the first, by Zipf's law. */
export const SPREADS = {
  skewed: (count: number) => Math.floor((count + 1) ** Math.random()) - 1,
  even: (count: number) => Math.floor(Math.random() * count),
};

export type Spread = keyof typeof SPREADS;

const tenantsIn = (objects: number) => Math.ceil(objects / OBJECTS_PER_TENANT);

function tenant(id: string): object[] {
  const namespace = `tenant-${id}`;
  const bindings = Array.from({ length: OBJECTS_PER_TENANT - 1 }, (_, member) => ({
    apiVersion: `${apiGroup}/v1`,
    kind: "RoleBinding",
    metadata: { name: `member-${member}`, namespace, uid: crypto.randomUUID() },
    roleRef: { apiGroup, kind: "ClusterRole", name: "tenant-member" },
    subjects: [
      { apiGroup, kind: "User", name: `user-${member}-${id}@example.com` },
      { kind: "ServiceAccount", name: `deployer-${member}`, namespace },
    ],
  }));
  return [namespaceOf(namespace, { "example.com/cost-centre": id }), ...bindings];
}

export function tenantState(objects: number): object[] {
  const rules = [{ apiGroups: [""], resources: ["pods", "services"], verbs: ["get", "list", "create"] }];
  const role = { apiVersion: `${apiGroup}/v1`, kind: "ClusterRole", metadata: { name: "tenant-member" }, rules };
  return [role, ...Array.from({ length: tenantsIn(objects) }, (_, at) => tenant(numbered(at))).flat()];
}

export function tenantCases(objects: number, spread: Spread): Case[] {
  function caseOf(user: string, allowed: boolean): Case {
    const review = creationOf(typicalPod({ namespace: `tenant-${VARYING}` }));
    review.request.userInfo.username = `${user}-${VARYING}@example.com`;
    review.request.userInfo.groups = ["developers", "system:authenticated"];
    return { name: user, review, allowed, vary: () => numbered(SPREADS[spread](tenantsIn(objects))) };
  }
  return [0, 1, 2].flatMap((member) => mostly(caseOf(`user-${member}`, true), caseOf("stranger", false)));
}
