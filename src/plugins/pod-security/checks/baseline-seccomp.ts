import type { Check } from "../check.ts";
import { checkProfile } from "../profiles.ts";

export const baselineSeccomp: Check = {
  id: "baseline-seccomp",
  settings: (settings, report) => checkProfile(settings, "seccompProfile", report),
};
