import { SAFE_SYSCTLS } from "../../../sysctls.ts";
import type { Scc } from "../constraints.ts";

export function allowsSysctl({ forbiddenSysctls, allowedUnsafeSysctls }: Scc, name: string): boolean {
  const matches = (pattern: string) =>
    pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  if (forbiddenSysctls?.some(matches)) return false;
  return SAFE_SYSCTLS.has(name) || (allowedUnsafeSysctls?.some(matches) ?? false);
}
