// What an update changes. Rancher's own client rewrites objects with and without their zero values, which is no change.
import { equalJson, type AdmissionRequest } from "../../../sdk/index.ts";
import { isObject, own } from "../../../sdk/kube.ts";
import { invalid } from "./checks.ts";

const ENVELOPE = ["apiVersion", "kind", "metadata"];

/** Whether an empty list or object under this key differs from an absent one. */
type KeepsEmpty = (key: string) => boolean;

/** Empty external rules replace those of the ClusterRole, and absent ones do not. */
const onlyExternalRules: KeepsEmpty = (key) => key === "externalRules";

function withoutZeroes(key: string, value: unknown, keepsEmpty: KeepsEmpty): unknown {
  if (typeof value !== "object" || value === null) return value || undefined;
  const pruned = Array.isArray(value)
    ? value.map((item: unknown) => (isObject(item) ? withoutZeroes(key, item, keepsEmpty) : item))
    : Object.fromEntries(
        Object.entries(value)
          .map(([name, child]) => [name, withoutZeroes(name, child, keepsEmpty)] as const)
          .filter(([, child]) => child !== undefined),
      );
  return Object.keys(pruned).length > 0 || keepsEmpty(key) ? pruned : undefined;
}

/** The top-level fields, but metadata, in which the request's two objects differ. */
function changedFields({ object, oldObject }: AdmissionRequest, keepsEmpty: KeepsEmpty): string[] {
  return Object.keys({ ...oldObject, ...object }).filter((key) => {
    if (ENVELOPE.includes(key)) return false;
    const [now, before] = [object, oldObject].map((side) => withoutZeroes(key, own(side, key), keepsEmpty));
    return !equalJson(now, before);
  });
}

/** An update of nothing but the metadata of an object that is being deleted, such as the removal of a finalizer. */
export function isFinalizing(request: AdmissionRequest): boolean {
  return (
    request.operation === "UPDATE" &&
    Boolean(request.object?.metadata?.deletionTimestamp) &&
    changedFields(request, onlyExternalRules).length === 0
  );
}

/** Only Rancher makes built-in roles, and others may change only their `free` fields. */
export function checkBuiltIn(request: AdmissionRequest, free: readonly string[], keepsEmpty: KeepsEmpty): void {
  if (request.oldObject?.builtin !== true) {
    if (request.object?.builtin) throw invalid("builtin", "only Rancher may make a built-in role");
    return;
  }
  const fixed = changedFields(request, keepsEmpty).filter((field) => !free.includes(field));
  if (fixed.length > 0)
    throw invalid(fixed.join(", "), `a built-in role may change only in metadata, ${free.join(", ")}`);
}
