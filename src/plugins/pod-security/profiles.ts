import type { Report } from "./check.ts";
import { quote, type Settings } from "./pod.ts";

/** Seccomp and AppArmor name their profiles alike: one that is set must confine. */
export function checkProfile(settings: Settings, field: "seccompProfile" | "appArmorProfile", report: Report): void {
  const profile = settings[field];
  if (!profile || profile.type === "RuntimeDefault" || profile.type === "Localhost") return;
  report(`securityContext.${field}.type must be RuntimeDefault or Localhost, not ${quote(profile.type)}`);
}
