import type { BuiltIn } from "../../../admission/decorator.ts";

export const quotaPlugins: readonly BuiltIn[] = [];
