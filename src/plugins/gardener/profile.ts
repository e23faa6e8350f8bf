import type { Profile } from "../../admission/decorator.ts";

export const gardener: Profile = { plugins: [] };
