// What one policy found in one review. The verdict, metrics, explanations, audits and replays all read this record.
import { messageOf } from "../base/errors.ts";
import { isRefusal } from "../sdk/refusal.ts";
import type { Phase } from "../sdk/request.ts";
import type { PatchOperation } from "./patch.ts";
import type { Policy } from "./policy.ts";
import type { ReviewContext } from "./review-context.ts";
import { FAULT_CODES, TOO_LATE, type Fault } from "./verdict.ts";
import type { AuditedFailure } from "./audited-failures.ts";

export type PolicyOutcome =
  /** Also a mutator's that changed the object, unless changes are tracked. */
  | "passed"
  | "changed"
  | "refused"
  /** On trial, in `warn` or `audit` mode. A violation that is only flagged is `would-refuse` in any mode, with no code. */
  | "would-change"
  | "would-refuse"
  /** A selector, or the plugin itself, kept it from judging. */
  | "skipped"
  | "exempted"
  | "failed";

export interface PolicyResult {
  readonly policy: Policy;
  readonly phase: Phase;
  outcome: PolicyOutcome;
  /** What it refused or failed with, or why it did not judge. */
  messages: readonly string[];
  /** Of a refusal or a failure. */
  code: number | undefined;
  fault: Fault | undefined;
  /** What the hook threw. Its message may quote the request. */
  error: unknown;
  changes: readonly PatchOperation[];
  warnings: readonly string[];
  auditAnnotations: Readonly<Record<string, string>> | undefined;
  auditedFailures: readonly AuditedFailure[];
  /** In its hook, waiting included. Absent if that was never called. */
  ms: number | undefined;
}

/** Not frozen, as V8 loops slowly over a frozen list. */
const NONE: readonly never[] = [];

export function resultOf(policy: Policy, phase: Phase, outcome: PolicyOutcome, message?: string): PolicyResult {
  return {
    policy,
    phase,
    outcome,
    messages: message === undefined ? NONE : [message],
    code: undefined,
    fault: undefined,
    error: undefined,
    changes: NONE,
    warnings: NONE,
    auditAnnotations: undefined,
    auditedFailures: NONE,
    ms: undefined,
  };
}

/** `what` continues "the plugin NAME". */
export function faultResult(policy: Policy, phase: Phase, fault: Fault, what: string): PolicyResult {
  return { ...resultOf(policy, phase, "failed", what), fault, code: FAULT_CODES[fault] };
}

export function thrownResult(policy: Policy, phase: Phase, error: unknown): PolicyResult {
  return { ...faultResult(policy, phase, "error", `failed: ${messageOf(error)}`), error };
}

function judgementOf(policy: Policy, phase: Phase, { denials, flagged, code, skipped }: ReviewContext): PolicyResult {
  const found = denials ?? flagged;
  if (!found) return resultOf(policy, phase, skipped === undefined ? "passed" : "skipped", skipped);
  const result = resultOf(policy, phase, denials && policy.mode === "enforce" ? "refused" : "would-refuse");
  result.messages = found;
  if (denials) result.code = Number.isInteger(code) && code >= 400 && code < 600 ? code : 403;
  return result;
}

/** The result of a hook that has just returned, or thrown. */
export function hookResult(
  policy: Policy,
  phase: Phase,
  context: ReviewContext,
  thrown?: { error: unknown },
): PolicyResult {
  let result: PolicyResult | undefined;
  if (thrown && isRefusal(thrown.error)) context.addDenial(thrown.error.message, { code: thrown.error.code });
  else if (thrown && context.remainingMs < 1) result = faultResult(policy, phase, "timeout", TOO_LATE);
  else if (thrown) result = thrownResult(policy, phase, thrown.error);
  result ??= judgementOf(policy, phase, context);
  result.warnings = context.warnings ?? NONE;
  result.auditAnnotations = context.auditAnnotations;
  result.auditedFailures = context.auditedFailures ?? NONE;
  return result;
}

/** Its messages, or the paths that it changes, as one line. */
export function summaryOf({ messages, changes }: PolicyResult): string {
  return messages.length > 0 ? messages.join("; ") : changes.map(({ path }) => path).join(", ");
}

/** What a result means, in a line that stands by itself. */
export function reasonOf(result: PolicyResult): string | undefined {
  const { outcome, error, messages } = result;
  if (outcome.startsWith("would-")) return `${outcome.replace("-", " ")}: ${summaryOf(result)}`;
  return error === undefined ? messages.join("; ") || undefined : messageOf(error);
}
