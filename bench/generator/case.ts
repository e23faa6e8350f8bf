// A review to send, and what makes its answer right.
import { isObject } from "../../src/kube/json.ts";

/** Stands in a review for the part that `Case.vary` fills in. */
export const VARYING = "@@@@@@";

export interface Case {
  readonly name: string;
  readonly review: { readonly request: object };
  readonly allowed: boolean;
  /** Whether the answer has a patch. Not checked if absent. */
  readonly patched?: boolean;
  /** Gives, for each call, ASCII text as long as `VARYING`. */
  readonly vary?: () => string;
}

/** One in twenty is refused, so that a server which allows everything does not pass. */
export const mostly = (allowed: Case, refused: Case) => [...Array<Case>(19).fill(allowed), refused];

export interface Reply {
  readonly status: number;
  /** One character for each byte. */
  readonly body: string;
}

/** `shed`: refused with 429. `failed`: no verdict. `unsent`: no connection came free in time. */
export const OUTCOMES = ["right", "wrong", "shed", "failed", "unsent"] as const;

export type Outcome = (typeof OUTCOMES)[number];

export interface Finding {
  readonly outcome: Outcome;
  /** Quotes nothing of the review or the answer, which may hold secrets. */
  readonly cause?: string;
}

export type Check = (reply: Reply, expected: Case, uid: string) => Finding;

export const RIGHT: Finding = { outcome: "right" };
const SHED: Finding = { outcome: "shed" };

export const failed = (cause: string): Finding => ({ outcome: "failed", cause });

function responseIn(body: string): unknown {
  try {
    return (JSON.parse(body) as { response?: unknown }).response;
  } catch {
    return undefined;
  }
}

const wrong = ({ name }: Case, cause: string): Finding => ({ outcome: "wrong", cause: `${name}: ${cause}` });

export const checkVerdict: Check = ({ status, body }, expected, uid) => {
  if (status === 429) return SHED;
  if (status !== 200) return failed(`HTTP ${status}`);
  const response = responseIn(body);
  if (!isObject(response)) return failed("the answer is not an AdmissionReview");
  if (response.uid !== uid) return wrong(expected, "the answer has another uid");
  const allowed = response.allowed === true;
  const code = !allowed && isObject(response.status) ? Number(response.status.code) : 0;
  // A time-out or a crash refuses too, but no rule was applied.
  if (code === 429) return SHED;
  if (code >= 500) return failed(`refused with code ${code}`);
  if (allowed !== expected.allowed) return wrong(expected, allowed ? "allowed, not refused" : "refused, not allowed");
  if (expected.patched === !response.patch) return wrong(expected, expected.patched ? "no patch" : "an unwanted patch");
  return RIGHT;
};
