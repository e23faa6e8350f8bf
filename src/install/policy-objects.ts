// The rights of the `kyverno` profile. Its policies come after the install, so it gets what they commonly need.
import { COMMON_READING } from "../background/jobs/permissions.ts";
import { POD_EVENT_PERMISSIONS } from "../background/pod-events.ts";
import { DEFINITIONS_ROLE, POLICY_DEFINITIONS } from "../background/policy-definitions.ts";
import { definitionPermission } from "../background/supply.ts";
import { EXCEPTION, FOLLOWED_KINDS } from "../plan/objects/kinds.ts";
import type { Permission } from "../sdk/plugin.ts";

export const OBJECT_PERMISSIONS: readonly Permission[] = [
  ...FOLLOWED_KINDS.flatMap(({ group, kind, resource }): Permission[] => [
    { apiGroups: [group], resources: [resource], verbs: ["list", "watch"] },
    ...(kind === EXCEPTION ? [] : [{ apiGroups: [group], resources: [`${resource}/status`], verbs: ["patch"] }]),
  ]),
  ...COMMON_READING,
  ...POD_EVENT_PERMISSIONS,
];

export const DEFINITIONS_PERMISSIONS: readonly Permission[] = [
  {
    apiGroups: ["rbac.authorization.k8s.io"],
    resources: ["clusterroles"],
    resourceNames: [DEFINITIONS_ROLE],
    verbs: ["get"],
  },
  definitionPermission(POLICY_DEFINITIONS.map(({ metadata }) => metadata.name)),
];
