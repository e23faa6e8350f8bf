import type { PatchOperation } from "../../admission/patch.ts";
import type { AdmissionRequest, Phase } from "../../sdk/request.ts";
import type { Verdict } from "../../admission/verdict.ts";

/** Why a review could not be judged faithfully. The keys are part of the JSON report. */
export const DOUBTS = {
  "removed-values": "a plugin uses values that were removed from the recording as secrets",
  "varying-patch": "the patch has random values or the time, and differs in nothing else",
  "recorded-fault": "a plugin failed or ran out of time then, so there is no verdict to compare with",
  "too-deep": "the object is nested too deeply to be replayed",
  "other-version": "a plugin judges another version of the resource, or needs a CRD that cannot be read",
  "no-body": "the audit entry has no body; log these requests at the level Request or RequestResponse",
  "no-old-object": "the log does not hold the object as it was before; log its writes at the level RequestResponse",
  "patch-request": "the audit entry has a patch, not the object that admission saw; its result is judged, if logged",
  "before-admission": "authentication, authorization or a rate limit refused the request before admission",
  "failed-elsewhere": "the API server or another webhook refused the request, so Sluice's verdict is not known",
} as const;

export type Doubt = keyof typeof DOUBTS;

/** One request of the past, ready to be judged again. */
export interface Trial {
  /** File and line. */
  readonly place: string;
  readonly time: string;
  /** Absent for an audit entry, which goes through both. */
  readonly phase?: Phase;
  readonly request: AdmissionRequest;
  /** Absent where the request cannot be judged at all; `doubt` then says why. */
  readonly was?: Verdict;
  readonly doubt?: Doubt;
  /** As in a recording's line. */
  readonly plugins?: readonly string[];
  readonly elsewhere?: readonly string[];
  readonly removed?: readonly string[];
}

export interface Change {
  readonly type: "now-refused" | "now-allowed" | "patch-changed";
  /** Absent where the input does not tell which plugin acted then. */
  readonly plugin?: string;
  /** Of the refusal that is new, or gone. */
  readonly message?: string;
  readonly patchAdded?: readonly PatchOperation[];
  readonly patchRemoved?: readonly PatchOperation[];
}

/** With neither, nothing has changed. With both, the change may be only an effect of the doubt. */
export interface Finding {
  readonly change?: Change;
  readonly doubt?: Doubt;
}
