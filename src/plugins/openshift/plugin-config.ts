// What the configs of OpenShift's plugins have in common.
import * as z from "zod";
import type { Plugin } from "../../sdk/index.ts";

/** For a plugin that does nothing without a config: it registers no rule and watches nothing. */
export const INERT: Plugin = { rules: [] };

/** `apiVersion` and `kind` may be left out, as the plugin's name already implies them. */
export function configOf<Keys extends z.ZodRawShape>(group: string, kind: string, keys: Keys) {
  return z.strictObject({ apiVersion: z.literal(`${group}/v1`).optional(), kind: z.literal(kind).optional(), ...keys });
}

/** A string as `parse` reads it. Where `parse` gives a string instead, that is the fault. */
export function parsedBy<T extends object>(parse: (text: string) => T | string) {
  return z.string().transform((text, context): T => {
    const parsed = parse(text);
    if (typeof parsed !== "string") return parsed;
    context.addIssue({ code: "custom", message: parsed });
    return z.NEVER;
  });
}
