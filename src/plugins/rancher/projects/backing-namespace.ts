import { createHash } from "node:crypto";

const MAX_LENGTH = 63;
const KEPT_LENGTH = 57;

/** The namespace in which Rancher keeps a project's objects. A name too long for one is cut, and ends in a hash of the whole. */
export function backingNamespaceOf(clusterName: string, projectName: string): string {
  const whole = `${clusterName}-${projectName.toLowerCase()}`;
  if (whole.length <= MAX_LENGTH) return whole;
  const kept = whole.slice(0, KEPT_LENGTH).replace(/[^a-z0-9]$/, "");
  return `${kept}-${createHash("sha256").update(whole).digest("hex")}`.slice(0, MAX_LENGTH);
}
