import {
  cloneJson,
  equalJson,
  expectShape,
  type AdmissionRequest,
  type KubeObject,
  type shape,
} from "../../../sdk/index.ts";
import { invalid } from "../rbac/checks.ts";

export { invalid };

/** Refuses if there is a fault. */
export function check(field: string, fault: string | undefined, code = 400): void {
  if (fault) throw invalid(field, fault, code);
}

/** The request's objects, typed. A field of the wrong type gets 500, as does an object that rancher-webhook cannot decode. */
export function objectsOf<T>(request: AdmissionRequest, form: shape.Shape<T>): { object: T; old: T | undefined } {
  return {
    object: expectShape(form, request.object, "object", 500),
    old: request.oldObject ? expectShape(form, request.oldObject, "oldObject", 500) : undefined,
  };
}

/** A collection delete names each object only in `oldObject`. */
export const deletedName = ({ oldObject, name }: AdmissionRequest): string => oldObject?.metadata?.name ?? name ?? "";

const BOOKKEEPING = { finalizers: undefined, managedFields: undefined, resourceVersion: undefined };

const content = (object: KubeObject | null | undefined) => ({
  ...object,
  metadata: { ...object?.metadata, ...BOOKKEEPING },
});

/** An update that takes finalizers off an object being deleted, whatever else it does. */
export function dropsFinalizers({ object, oldObject }: AdmissionRequest): boolean {
  if (!object?.metadata || !oldObject?.metadata?.deletionTimestamp) return false;
  const [before, after] = [oldObject.metadata.finalizers ?? [], object.metadata.finalizers ?? []];
  return after.length < before.length && after.every((finalizer) => before.includes(finalizer));
}

/** An update that does nothing more. It passes, or an invalid object could never go. */
export const onlyDropsFinalizers = (request: AdmissionRequest): boolean =>
  dropsFinalizers(request) && equalJson(content(request.object), content(request.oldObject));

/**
 * Whether the user asked for a dry run. `dryRun` is also set for a caller that Sluice cannot tell from the API server, which
 * may well store the object: a mutator that passed over that would leave a password unhashed.
 */
export const isDryRun = ({ dryRun, options }: AdmissionRequest): boolean =>
  Boolean(dryRun && (!options || options.dryRun));

/**
 * Like rancher-webhook's, these mutators leave a dry run as it is. So that it gets the real request's verdict all the
 * same, a validator runs its mutator on this copy and judges the result.
 */
export const rehearsalOf = (request: AdmissionRequest): AdmissionRequest => ({
  ...request,
  object: cloneJson(request.object),
});
