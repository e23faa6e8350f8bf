import type { X509Certificate } from "node:crypto";

/** The function returned tells whether a root has been trusted, each time that it was asked, for the whole wait. */
export function trustClock(isTrusted: (root: X509Certificate) => Promise<boolean>, waitMs: number) {
  const trustedSince = new Map<string, number>();
  return async (root: X509Certificate): Promise<boolean> => {
    if (!(await isTrusted(root))) {
      trustedSince.delete(root.fingerprint256);
      return false;
    }
    const since = trustedSince.get(root.fingerprint256) ?? performance.now();
    trustedSince.set(root.fingerprint256, since);
    return performance.now() - since >= waitMs;
  };
}
