// Keeps Secrets' values out of what is reported of an admission.
import type { PatchOperation } from "../../admission/patch.ts";
import { patched, stepsOf } from "../../admission/pointer.ts";
import { equalJson, isObject } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { mapStrings } from "../../recording/redact/review.ts";
import { COPY_OF_OBJECT } from "../../recording/redact/values.ts";
import type { Admission } from "../admit.ts";
import { concealerOf, isAboutSecret } from "./requests.ts";
import { HIDDEN, type SecretValues, type Conceal } from "../../recording/redact/secret-values.ts";

const IDENTITY = /^(?:apiVersion|kind|type|metadata\/(?:name|namespace))$/;

/** `steps` lead to the value from the root of its Secret. */
function inSecret(value: unknown, steps: readonly string[], conceal: Conceal): unknown {
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, inSecret(it, [...steps, key], conceal)]));
  if (steps[0] === "data" || steps[0] === "stringData" || COPY_OF_OBJECT.test(steps[2] ?? "")) return HIDDEN;
  return IDENTITY.test(steps.join("/")) ? value : mapStrings(value, conceal);
}

export function withoutSecrets(admission: Admission, read: SecretValues): Admission {
  const { request, object, trace } = admission;
  const conceal = concealerOf(read, request, object);
  const inTexts = <T>(value: T) => mapStrings(value, conceal);
  const isSecret = isAboutSecret(request);
  const at = (steps: readonly string[], value: unknown) =>
    isSecret ? inSecret(value, steps, conceal) : inTexts(value);
  const inPatch = (patch: readonly PatchOperation[]) =>
    patch.map((it) => (it.op === "remove" ? it : { ...it, value: at(stepsOf(it.path), it.value) }));
  const inObject = (whole: KubeObject | null) => (isSecret ? (at([], whole) as KubeObject | null) : whole);
  const patch = inPatch(admission.patch);
  return {
    ...admission,
    request: { ...request, object: inObject(request.object), oldObject: inObject(request.oldObject) },
    object: isSecret || equalJson(patch, admission.patch) ? inObject(object) : patched(request.object, patch),
    patch,
    message: inTexts(admission.message),
    warnings: inTexts(admission.warnings),
    auditAnnotations: inTexts(admission.auditAnnotations),
    exceptions: admission.exceptions?.map((it) => ({ ...it, message: conceal(it.message) })),
    alsoRefused: admission.alsoRefused?.map((it) => ({ ...it, message: conceal(it.message) })),
    trace: trace?.map(({ reason, reads, writes, changes, ...step }) => ({
      ...step,
      ...inTexts({ reason, reads, writes }),
      changes: inPatch(changes),
    })),
  };
}
