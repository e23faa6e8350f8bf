// What an author may do in place of `deny` or an edit. Each does what was meant, or fails the hook.
import { isObject, type JsonObject } from "../kube/json.ts";
import { Refusal } from "../sdk/refusal.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import type { Original } from "./baseline.ts";

const HOW: Record<Phase, string> = {
  mutate: "edit request.object, or call deny",
  validate: "call deny to refuse",
};

function refusalIn(verdict: JsonObject): Refusal {
  const { message, reason, code } = { ...verdict, ...(isObject(verdict.status) && verdict.status) } as JsonObject;
  return new Refusal([message, reason].find((it) => typeof it === "string") ?? "", Number(code ?? 403));
}

/** An arrow function returns whatever its last expression gave, so only what reads as an answer counts. */
function isAnswer(value: unknown, phase: Phase, { object }: AdmissionRequest, tookDeny: boolean): boolean {
  if (phase === "mutate") {
    if (Array.isArray(value)) return value.some((item) => isObject(item) && "op" in item && "path" in item);
    return isObject(value) && value !== object && ("patch" in value || "deny" in value || value.kind === object?.kind);
  }
  // `isBad && deny(…)` is false for a sound object.
  if (value === false) return !tookDeny;
  if (Array.isArray(value))
    return value.some((item) => isAnswer(item, phase, { object } as AdmissionRequest, tookDeny));
  return (typeof value === "string" && value !== "") || (isObject(value) && value.allowed !== true && !value.metadata);
}

/** What a hook would have thrown, had it meant what it returned. */
export function returnedError(
  returned: unknown,
  phase: Phase,
  request: AdmissionRequest,
  tookDeny: boolean,
): Error | undefined {
  if (returned instanceof Error) return returned;
  const value = isObject(returned) && isObject(returned.response) ? returned.response : returned;
  if (isObject(value) && value.allowed === false) return refusalIn(value);
  if (!isAnswer(value, phase, request, tookDeny)) return undefined;
  return new Error(`${phase} returned a value, which Sluice does not read: ${HOW[phase]}`);
}

/** For a validator, whose edit would be lost, and would mislead those after it. */
export function editError(before: Original, request: AdmissionRequest): Error | undefined {
  const [edit] = before.patchTo(request as unknown as JsonObject);
  return edit && new Error(`validate changed ${edit.path} of the request: edit a copy, or edit in mutate`);
}
