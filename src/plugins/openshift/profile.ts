import type { Profile } from "../../admission/decorator.ts";

export const openshift: Profile = {
  plugins: [],
};
