// Words what a zod schema has found. It loads no zod itself, so that a worker need not.
import type { ZodError } from "zod";
import { InputError } from "../base/errors.ts";

const dotted = (path: readonly PropertyKey[]) =>
  path
    .map((step) => (typeof step === "string" && /^[\w$]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`))
    .join("")
    .replace(/^\./, "");

/** The first fault, as `plugins[0].mode: …`, and its path. */
export function firstIssue(
  { issues: [issue] }: ZodError,
  prefix: PropertyKey[] = [],
): { path: PropertyKey[]; text: string } {
  const unknownKey = issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const path = [...prefix, ...(issue?.path ?? []), ...unknownKey];
  const cause = issue?.code === "invalid_key" ? issue.issues[0] : issue;
  const message = unknownKey.length > 0 ? "unknown key" : (cause?.message ?? "invalid");
  return { path, text: path.length > 0 ? `${dotted(path)}: ${message}` : message };
}

interface Schema<T> {
  safeParse(value: unknown): { success: true; data: T } | { success: false; error: unknown };
}

/** For a plugin's factory: its config as a zod schema reads it, or an error that names the key. */
export function parsePluginConfig<T>(schema: Schema<T>, config: unknown): T {
  const parsed = schema.safeParse(config);
  if (parsed.success) return parsed.data;
  throw new InputError(firstIssue(parsed.error as ZodError, ["config"]).text);
}
