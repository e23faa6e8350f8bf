import { createHash } from "node:crypto";
import type { StoredObject } from "../../kube/objects.ts";

export const STAMP_DIGITS = 12;

/** Names one generation of an object in the same way on every replica. */
export function stampOf({ kind, metadata: { uid, namespace, name, generation } }: StoredObject): string {
  const digest = createHash("sha256").update(JSON.stringify([kind, uid, namespace, name, generation]));
  return String(digest.digest().readUIntBE(0, 6) % 10 ** STAMP_DIGITS).padStart(STAMP_DIGITS, "0");
}
