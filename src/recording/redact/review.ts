import { diff, type PatchOperation } from "../../admission/patch.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { Verdict } from "../../admission/verdict.ts";
import { isObject, type JsonObject } from "../../kube/json.ts";
import type { RecordedReview } from "../format.ts";
import { patched, pointerOf } from "../../admission/pointer.ts";
import { holdsStandIn, StandIns } from "./stand-ins.ts";
import { redactValue } from "./values.ts";

export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

/** Subtrees that the two share hold nothing removed. */
function removedPlaces(redacted: unknown, original: unknown, keys: readonly string[] = []): string[] {
  if (redacted === original) return [];
  if (typeof redacted === "string") return holdsStandIn(redacted) ? [pointerOf(keys)] : [];
  if (typeof redacted !== "object" || redacted === null) return [];
  return Object.entries(redacted).flatMap(([key, item]) =>
    removedPlaces(item, (original as JsonObject | undefined)?.[key], [...keys, key]),
  );
}

const kindOf = ({ resource, kind }: AdmissionRequest) =>
  resource.resource === "secrets" ? "Secret" : String(kind?.kind);

/** Gives the first `kept` characters of a message, less the request's secrets. */
export function scrubberFor(request: AdmissionRequest, kept: number): (text: string) => string {
  const standIns = new StandIns();
  redactValue(request, standIns, kindOf(request));
  return standIns.scrubber(kept);
}

/** The request and its verdict with stand-ins for their secrets. The arguments are left as they are. */
export function redactReview(
  original: AdmissionRequest,
  judged: Verdict,
): Pick<RecordedReview, "request" | "verdict" | "removed"> {
  const standIns = new StandIns();
  const kind = kindOf(original);
  const request = redactValue(original, standIns, kind);

  // Only the patched object shows what a value of the patch is: that of which variable, say, or after which flag.
  let { patch } = judged;
  if (patch && original.object && request.object) {
    const result = patched(original.object, patch);
    const redacted = redactValue(result, standIns, kind);
    if (redacted !== result) patch = diff(request.object, redacted);
  }
  // For an operation whose place the object lacks, as one from an audit log may.
  patch = redactValue(patch, standIns);

  const scrub = standIns.scrubber();
  const scrubValue = (operation: PatchOperation) =>
    operation.op === "remove" ? operation : { ...operation, value: mapStrings(operation.value, scrub) };
  const { allowed, refusal, warnings, auditAnnotations } = judged;
  const verdict = {
    allowed,
    refusal: refusal && { ...refusal, message: scrub(refusal.message) },
    patch: standIns.isEmpty ? patch : patch?.map(scrubValue),
    warnings: warnings?.map(scrub),
    auditAnnotations: mapStrings(redactValue(auditAnnotations, standIns), scrub),
  };
  return { request, verdict, removed: removedPlaces({ request, verdict }, { request: original, verdict: judged }) };
}
