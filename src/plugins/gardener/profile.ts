import type { Profile } from "../../sdk/decorator.ts";

export const gardener: Profile = { plugins: [{ name: "PlantValidator", load: () => import("./plant/plugin.ts") }] };
