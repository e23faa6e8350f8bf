import type { PatchOperation } from "./patch.ts";
import type { AuditedFailure } from "./audited-failures.ts";

/** No rule refused the request: something failed, time ran out, or too many reviews wait for the policy. */
export type Fault = "error" | "timeout" | "overloaded";

export const FAULT_CODES: Readonly<Record<Fault, number>> = { error: 500, timeout: 504, overloaded: 429 };

export const CROWDED = "has too many reviews waiting for it";
export const TOO_LATE = "did not answer before the request's deadline";

export interface Verdict {
  readonly allowed: boolean;
  readonly refusal?: {
    readonly code: number;
    readonly message: string;
    readonly plugin?: string;
    readonly fault?: Fault;
  };
  /** Absent where nothing changed. */
  readonly patch?: readonly PatchOperation[];
  readonly warnings?: readonly string[];
  /** The policy behind each warning. */
  readonly warnedBy?: readonly (string | undefined)[];
  /** One more audit annotation. */
  readonly auditedFailures?: readonly AuditedFailure[];
  readonly auditAnnotations?: Readonly<Record<string, string>>;
}

export function faultVerdict(fault: Fault, plugin: string | undefined, what: string): Verdict {
  const message = `${plugin === undefined ? "Sluice" : `the plugin ${plugin}`} ${what}`;
  return { allowed: false, refusal: { code: FAULT_CODES[fault], message, plugin, fault } };
}

export const timeoutVerdict = (plugin: string | undefined) => faultVerdict("timeout", plugin, TOO_LATE);
