import type { BuiltIn } from "../../../admission/decorator.ts";

export const imagePlugins: readonly BuiltIn[] = [];
