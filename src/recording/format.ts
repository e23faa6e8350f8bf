// The stored format, as docs/replay.md describes it. Keys may be added; any other change needs a new version.
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import type { Verdict } from "../admission/verdict.ts";

export const FORMAT = "sluice-recording";
export const VERSION = 1;

/** The first line of each file. */
export const HEADER = `${JSON.stringify({ format: FORMAT, version: VERSION })}\n`;

/** Each further line. */
export interface RecordedReview {
  readonly time: string;
  readonly phase: Phase;
  readonly path: string;
  /** The plugins on this path whose rules matched. */
  readonly plugins: readonly string[];
  /** Those that matched too, but sat behind another webhook's path. */
  readonly elsewhere?: readonly string[];
  readonly request: AdmissionRequest;
  readonly verdict: Verdict;
  /** JSON Pointers, into this record, to the strings that lost a secret. */
  readonly removed: readonly string[];
}
