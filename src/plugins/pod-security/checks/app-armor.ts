import type { Check } from "../check.ts";
import { quote } from "../pod.ts";
import { checkProfile } from "../profiles.ts";

const ANNOTATION_PREFIX = "container.apparmor.security.beta.kubernetes.io/";

export const appArmor: Check = {
  id: "app-armor",
  pod({ metadata }, report) {
    const annotations = metadata?.annotations;
    for (const key in annotations) {
      if (!key.startsWith(ANNOTATION_PREFIX)) continue;
      const profile = annotations[key];
      if (!profile || profile === "runtime/default" || profile.startsWith("localhost/")) continue;
      report(`the annotation ${quote(key)} must be runtime/default or localhost/NAME, not ${quote(profile)}`);
    }
  },
  settings: (settings, report) => checkProfile(settings, "appArmorProfile", report),
};
