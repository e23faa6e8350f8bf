import { encodeFailure, encodeResponse, type ReviewVersion } from "./response.ts";
import type { Verdict } from "./verdict.ts";
import type { Answer, Outcome } from "../gateway/pool/protocol.ts";

export function verdictAnswer(version: ReviewVersion, uid: string, verdict: Verdict): Answer {
  const outcome = verdict.allowed ? "allowed" : (verdict.refusal?.fault ?? "denied");
  return { outcome, status: 200, body: encodeResponse(version, uid, verdict) };
}

/** For a request whose uid is not known, so that no AdmissionReview can answer it. */
export function failureAnswer(outcome: Outcome, status: number, message: string): Answer {
  return { outcome, status, body: encodeFailure(status, message) };
}

export const overloadAnswer = (cause: string) => failureAnswer("overloaded", 429, `Sluice is overloaded: ${cause}`);
