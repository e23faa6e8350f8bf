// From policies' results to what the API server is told.
import { own, setOwn } from "../kube/json.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import type { PatchOperation } from "./patch.ts";
import { summaryOf, type PolicyResult } from "./result.ts";
import { faultVerdict, type Verdict } from "./verdict.ts";
import { MAX_FAILURES, type AuditedFailure } from "./audited-failures.ts";

/** The API server drops a warning that holds one of these. */
const CONTROL_CHARACTERS = /\p{Cc}+/gu;

/** An audit key is the name part of a label key, so it has no slash and at most 63 characters. */
function auditKey(prefix: string, policy: string): string {
  const name = policy.slice(policy.lastIndexOf("/") + 1).replace(/[^\w.-]/g, "-");
  return `${prefix}.${name}`.slice(0, 63).replace(/[_.-]+$/, "");
}

/** Two policies may come to the same key. The later value then goes under a numbered one, unless it continues a list. */
export function addAnnotation(annotations: Record<string, string>, key: string, value: string): void {
  let free = key;
  const isTaken = (held = value) => held !== value && !value.startsWith(`${held}, `);
  for (let count = 2; isTaken(own(annotations, free)); count++) free = `${key.slice(0, 58)}.${count}`;
  setOwn(annotations, free, value);
}

/** Gathers one review's results into its verdict. */
export class Remarks {
  refusal: Verdict["refusal"];
  #warnings: string[] | undefined;
  #warnedBy: string[] | undefined;
  #failures: AuditedFailure[] | undefined;
  #auditAnnotations: Record<string, string> | undefined;

  add(result: PolicyResult, { resource }: AdmissionRequest): void {
    const { policy, outcome, auditAnnotations } = result;
    for (const warning of result.warnings) this.#warn(policy.name, warning);
    for (const failure of result.auditedFailures) (this.#failures ??= []).push(failure);
    if (auditAnnotations) for (const [key, value] of Object.entries(auditAnnotations)) this.#audit(key, value);
    if (outcome === "passed" || outcome === "changed" || outcome === "skipped") return;
    if (outcome === "would-refuse" && result.code === undefined) return;
    const { name, mode } = policy;
    const text = summaryOf(result);
    if (outcome === "exempted") return this.#audit(auditKey("exempt", name), text);
    if (mode !== "enforce") {
      // An exception may quote what the hook read, and annotations go to the audit log at every level.
      const mayQuoteSecret = result.fault === "error" && resource.resource === "secrets";
      this.#audit(auditKey(outcome === "failed" ? "would-fail" : outcome, name), mayQuoteSecret ? "failed" : text);
      if (mode === "warn")
        this.#warn(name, outcome === "failed" ? `${name} ${text}` : `${name} ${outcome.replace("-", " ")}: ${text}`);
    } else if (result.fault) {
      this.refusal ??= faultVerdict(result.fault, name, text).refusal;
    } else {
      this.refusal ??= { code: result.code ?? 403, message: text || `refused by the plugin ${name}`, plugin: name };
    }
  }

  verdict(patch?: readonly PatchOperation[]): Verdict {
    return {
      allowed: !this.refusal,
      refusal: this.refusal,
      patch: patch?.length ? patch : undefined,
      warnings: this.#warnings,
      warnedBy: this.#warnedBy,
      auditedFailures: this.#failures?.slice(0, MAX_FAILURES),
      auditAnnotations: this.#auditAnnotations,
    };
  }

  #warn(policy: string, warning: string): void {
    const line = warning.replace(CONTROL_CHARACTERS, " ");
    if (this.#warnings?.some((it, at) => it === line && this.#warnedBy?.[at] === policy)) return;
    (this.#warnings ??= []).push(line);
    (this.#warnedBy ??= []).push(policy);
  }

  #audit(key: string, value: string): void {
    addAnnotation((this.#auditAnnotations ??= {}), key, value);
  }
}
