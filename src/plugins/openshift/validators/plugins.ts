import type { BuiltIn } from "../../../admission/decorator.ts";

export const validatorPlugins: readonly BuiltIn[] = [];
