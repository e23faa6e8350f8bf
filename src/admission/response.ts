import { asciiJson } from "./ascii-json.ts";
import { encodeFailures, FAILURES_KEY } from "./audited-failures.ts";
import { encodePatch } from "./encode-patch.ts";
import type { Verdict } from "./verdict.ts";

export const REVIEW_VERSIONS = ["admission.k8s.io/v1", "admission.k8s.io/v1beta1"] as const;

export type ReviewVersion = (typeof REVIEW_VERSIONS)[number];

const REASONS: Readonly<Record<number, string>> = {
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  409: "Conflict",
  413: "RequestEntityTooLarge",
  422: "Invalid",
  429: "TooManyRequests",
  500: "InternalError",
  504: "Timeout",
};

/** The API server passes on no more warnings than fit in this, all together. */
const MAX_WARNING = 4096;

/** A short name may occur in a message by chance, so it counts only at the start or in Sluice's own words. */
export const signed = (policy: string | undefined, text: string) =>
  policy === undefined || text.startsWith(`${policy} `) || text.includes(`the plugin ${policy}`)
    ? text
    : `${policy}: ${text}`;

/** The AdmissionReview that answers a request, in the version that it came in. */
export function encodeResponse(version: ReviewVersion, uid: string, verdict: Verdict): string {
  const { allowed, refusal, patch, warnings, warnedBy, auditAnnotations, auditedFailures } = verdict;
  let text = `{"apiVersion":"${version}","kind":"AdmissionReview","response":{"uid":${asciiJson(uid)},"allowed":${allowed}`;
  if (refusal) {
    const { code, plugin, message } = refusal;
    const reason = code in REASONS ? `"reason":"${REASONS[code]}",` : "";
    text += `,"status":{"status":"Failure","code":${code},${reason}"message":${asciiJson(signed(plugin, message))}}`;
  }
  if (patch) text += `,"patchType":"JSONPatch","patch":"${encodePatch(patch)}"`;
  if (warnings) {
    const lines = warnings.map((warning, at) => signed(warnedBy?.[at], warning).slice(0, MAX_WARNING).toWellFormed());
    text += `,"warnings":${asciiJson(lines)}`;
  }
  if (auditedFailures) {
    const others = auditAnnotations ? `${asciiJson(auditAnnotations).slice(1, -1)},` : "";
    text += `,"auditAnnotations":{${others}"${FAILURES_KEY}":${encodeFailures(auditedFailures)}}`;
  } else if (auditAnnotations) text += `,"auditAnnotations":${asciiJson(auditAnnotations)}`;
  return `${text}}}`;
}

/** The body of an HTTP failure. The API server shows a Status's message to the user. */
export function encodeFailure(code: number, message: string): string {
  return asciiJson({ apiVersion: "v1", kind: "Status", status: "Failure", code, message });
}
