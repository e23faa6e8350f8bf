import type { SeLinuxOptions } from "../../../../sdk/kube.ts";
import type { Allocation } from "../allocation.ts";
import type { Scc } from "../constraints.ts";
import { unknownStrategy } from "./ids.ts";

const PARTS = ["user", "role", "type", "level"] as const;

/** The label that pods must have, without its empty parts, or `undefined` if any will do. */
export function requiredLabel({ seLinuxContext }: Scc, allocation: Allocation): SeLinuxOptions | undefined {
  const { type, seLinuxOptions } = seLinuxContext ?? {};
  if (type === "RunAsAny") return undefined;
  if (type !== "MustRunAs") throw unknownStrategy("seLinuxContext", type);
  const label: SeLinuxOptions = {};
  for (const part of PARTS) if (seLinuxOptions?.[part]) label[part] = seLinuxOptions[part];
  label.level ??= allocation.level();
  return label;
}

/** `s0:c6,c0` and `s0:c0,c6` are one level. */
function normalLevel(level: string): string {
  const categoriesAt = level.indexOf(":") + 1;
  return categoriesAt ? level.slice(0, categoriesAt) + level.slice(categoriesAt).split(",").sort().join(",") : level;
}

export function sameLabel(required: SeLinuxOptions, actual: SeLinuxOptions): boolean {
  return (
    (required.user ?? "") === (actual.user ?? "") &&
    (required.role ?? "") === (actual.role ?? "") &&
    (required.type ?? "") === (actual.type ?? "") &&
    (required.level === actual.level || normalLevel(required.level ?? "") === normalLevel(actual.level ?? ""))
  );
}

export const labelAdvice = (required: SeLinuxOptions) => `must be ${JSON.stringify(required)}, or be left out`;
