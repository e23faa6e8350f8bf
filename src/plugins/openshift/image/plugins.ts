import type { BuiltIn } from "../../../sdk/decorator.ts";

export const imagePlugins: readonly BuiltIn[] = [
  { name: "image.openshift.io/ImagePolicy", load: () => import("./policy/plugin.ts") },
  { name: "image.openshift.io/ImageLimitRange", load: () => import("./limits/plugin.ts") },
];
