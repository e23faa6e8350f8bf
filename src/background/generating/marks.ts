// Points in a cluster's history, which tell the triggers that are new to a policy from those that are not.
import { objectsAt } from "../../kube/defaults/fields.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { isLater } from "../jobs/followed-kind.ts";

export interface Mark {
  /** As the API server writes it, in whole seconds. */
  readonly time: string;
  /** It settles the order within a second. */
  readonly resourceVersion: string;
}

export const markAt = (ms: number): Mark => ({
  time: new Date(ms).toISOString().replace(/\.\d+/, ""),
  resourceVersion: "",
});

export const isAfter = (left: Mark, right: Mark) =>
  left.time === right.time ? isLater(left.resourceVersion, right.resourceVersion) : left.time > right.time;

export const latestOf = (left: Mark, right: Mark) => (isAfter(left, right) ? left : right);

/** When the object was last written, but for its status. */
export function changeTimeOf(object: StoredObject): string {
  const times = objectsAt(object, "metadata.managedFields").flatMap((it) =>
    it.subresource ? [] : (it.time as string),
  );
  return times.reduce((latest, time) => (time > latest ? time : latest), object.metadata.creationTimestamp ?? "");
}
