// What a generated object says of where it comes from.
import { hash } from "node:crypto";
import { isObject, own } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { textOf } from "../wakes.ts";

export const MADE_BY = "sluice.internal/generated-by";
const ORIGIN = "sluice.internal/origin";

export interface Origin {
  readonly policy: string;
  /** The trigger's key. Absent if that was a deletion. */
  readonly trigger?: string;
  /** `namespace/name` of what it is a clone of. */
  readonly source?: string;
  /** The version of the policy. */
  readonly basis: string;
  /** The ids of the policies that led to it, its own last. */
  readonly lineage: readonly string[];
}

/** A policy's name, in a form that fits a label. */
export const idOf = (policy: string) => hash("sha256", policy).slice(0, 16);

export const objectKeyOf = (object: StoredObject) => `${groupKind(object)} ${textOf(object.metadata)}`;

export function withOrigin(object: StoredObject, origin: Origin): StoredObject {
  const { labels, annotations } = object.metadata;
  const metadata = {
    ...object.metadata,
    labels: { ...labels, [MADE_BY]: idOf(origin.policy) },
    annotations: { ...annotations, [ORIGIN]: JSON.stringify({ ...origin, of: objectKeyOf(object) }) },
  };
  return { ...object, metadata };
}

/** An origin names its object, so that the copy which a user or a controller makes is not taken for ours. */
export function originOf(object: StoredObject): Origin | undefined {
  const { labels, annotations } = object.metadata;
  const text = own(labels, MADE_BY) && own(annotations, ORIGIN);
  if (!text) return undefined;
  try {
    const origin: unknown = JSON.parse(text);
    const isSound = isObject(origin) && origin.of === objectKeyOf(object) && Array.isArray(origin.lineage);
    return isSound && own(labels, MADE_BY) === idOf(String(origin.policy)) ? (origin as unknown as Origin) : undefined;
  } catch {
    return undefined;
  }
}
