import type { PatchOperation } from "./patch.ts";

export interface Verdict {
  readonly allowed: boolean;
  readonly refusal?: {
    readonly code: number;
    readonly message: string;
    readonly plugin?: string;
    /** No rule refused the request: something failed, or time ran out. */
    readonly fault?: "error" | "timeout";
  };
  /** Absent where nothing changed. */
  readonly patch?: readonly PatchOperation[];
  readonly warnings?: readonly string[];
  readonly auditAnnotations?: Readonly<Record<string, string>>;
}

export function faultVerdict(fault: "error" | "timeout", plugin: string | undefined, what: string): Verdict {
  const message = `${plugin === undefined ? "Sluice" : `the plugin ${plugin}`} ${what}`;
  return { allowed: false, refusal: { code: fault === "timeout" ? 504 : 500, message, plugin, fault } };
}

export const timeoutVerdict = (plugin: string | undefined) =>
  faultVerdict("timeout", plugin, "did not answer before the request's deadline");
