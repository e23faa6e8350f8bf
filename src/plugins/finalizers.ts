import { equalJson, type KubeObject } from "../sdk/index.ts";

const NOT_CONTENT = { apiVersion: undefined, kind: undefined, metadata: undefined };

/**
 * Whether an update removes finalizers from an object that is being deleted, and changes nothing outside its metadata.
 * A rule that refused this would keep an object that predates it for ever.
 */
export function finishesDeletion(object: KubeObject | null, old: KubeObject | null): boolean {
  if (!old?.metadata?.deletionTimestamp) return false;
  const [left, before] = [object?.metadata?.finalizers ?? [], old.metadata.finalizers ?? []];
  return left.length < before.length && equalJson({ ...object, ...NOT_CONTENT }, { ...old, ...NOT_CONTENT });
}
