import type { Profile } from "../../admission/decorator.ts";

export const gardener: Profile = { plugins: [{ name: "PlantValidator", load: () => import("./plant/plugin.ts") }] };
