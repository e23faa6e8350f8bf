import type { Profile } from "../../admission/decorator.ts";

export const kubermaticOsm: Profile = { plugins: [] };
