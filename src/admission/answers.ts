import { encodeFailure, encodeResponse, type ReviewVersion } from "./response.ts";
import type { Verdict } from "./verdict.ts";

/** How a review ended, as `sluice_reviews_total` labels it. */
export const OUTCOMES = ["allowed", "denied", "error", "timeout", "invalid", "overloaded"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Answer {
  readonly outcome: Outcome;
  readonly status: number;
  /** ASCII only. */
  readonly body: string;
}

export function verdictAnswer(version: ReviewVersion, uid: string, verdict: Verdict): Answer {
  const outcome = verdict.allowed ? "allowed" : (verdict.refusal?.fault ?? "denied");
  return { outcome, status: 200, body: encodeResponse(version, uid, verdict) };
}

/** For a request whose uid is not known, so that no AdmissionReview can answer it. */
export function failureAnswer(outcome: Outcome, status: number, message: string): Answer {
  return { outcome, status, body: encodeFailure(status, message) };
}

export const overloadAnswer = (cause: string) => failureAnswer("overloaded", 429, `Sluice is overloaded: ${cause}`);
