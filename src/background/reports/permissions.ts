import type { PlannedPolicy } from "../../plan/plan.ts";
import type { Permission } from "../../sdk/plugin.ts";
import { readingOf } from "../jobs/permissions.ts";
import { definitionPermission } from "../supply.ts";
import { REPORT_DEFINITIONS } from "./definitions.ts";
import { scannedRules } from "./scanned.ts";
import { REPORT_GROUP } from "../../policies/kyverno/names.ts";

export const REPORT_PERMISSIONS: readonly Permission[] = [
  {
    apiGroups: [REPORT_GROUP],
    resources: ["clusterpolicyreports", "policyreports"],
    verbs: ["create", "delete", "list", "update", "watch"],
  },
  definitionPermission(REPORT_DEFINITIONS.map(({ metadata }) => metadata.name)),
];

export const scanPermissions = (policy: PlannedPolicy): Permission[] => readingOf(scannedRules(policy));
