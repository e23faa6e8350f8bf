// Keeps a Secret's values out of reports.
import type { PatchOperation } from "../admission/patch.ts";
import { stepsOf } from "../admission/pointer.ts";
import { isObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import type { Admission } from "./admit.ts";
import { LAST_APPLIED } from "./server/updates.ts";

const HIDDEN = "(hidden)";

function hide(value: unknown, steps: readonly string[]): unknown {
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, hide(child, [...steps, key])]));
  return steps[0] === "data" || steps[0] === "stringData" || steps[2] === LAST_APPLIED ? HIDDEN : value;
}

const hideObject = (object: KubeObject | null) => hide(object, []) as KubeObject | null;

const hidePatch = (patch: readonly PatchOperation[]) =>
  patch.map((it) => (it.op === "remove" ? it : { ...it, value: hide(it.value, stepsOf(it.path)) }));

export function withoutSecrets(admission: Admission): Admission {
  const { request, object, patch, trace } = admission;
  if (request.resource.group !== "" || request.resource.resource !== "secrets") return admission;
  return {
    ...admission,
    request: { ...request, object: hideObject(request.object), oldObject: hideObject(request.oldObject) },
    object: hideObject(object),
    patch: hidePatch(patch),
    trace: trace?.map((step) => ({ ...step, changes: hidePatch(step.changes) })),
  };
}
