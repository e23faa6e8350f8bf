// The kinds of policy that Sluice runs.
import { groupOf } from "../kube/objects.ts";
import type { Family } from "./family.ts";
import { mutatingAdmission, validatingAdmission } from "./kubernetes/families.ts";
import { exceptions, generating, mutating, validating } from "./kyverno/families.ts";

export const FAMILIES: readonly Family[] = [
  mutatingAdmission,
  mutating,
  validatingAdmission,
  validating,
  generating,
  exceptions,
];

export const familyOf = ({ apiVersion = "", kind }: { apiVersion?: string; kind?: string }) =>
  FAMILIES.find(({ group, kinds }) => group === groupOf(apiVersion) && kinds.some((it) => it.kind === kind));

export const familyOfName = (policy: string) => FAMILIES.find(({ prefix }) => policy.startsWith(`${prefix}/`));
