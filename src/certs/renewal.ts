// One step in the life of Sluice's own certificates, for a folder and a Secret alike. A CA is replaced in three:
// its successor joins the bundle, signs a leaf once it is trusted, and the old root leaves when it has expired.
import type { X509Certificate } from "node:crypto";
import type { CompleteMaterial, Material } from "./material.ts";
import { isAboutToExpire, isDue } from "./timing.ts";
import type { CertificateSettings } from "../plan/config/certificates.ts";
import {
  expiryOf,
  hostsOf,
  isIssuedBy,
  missingHosts,
  remainingMs,
  sameCertificate,
  type KeyPair,
} from "../base/x509.ts";

export interface RenewalPolicy {
  readonly hosts: readonly string[];
  readonly settings: CertificateSettings;
  /** Only a start applies a new key type or a shorter lifetime, or replicas in a rollout would undo each other's. */
  readonly starting: boolean;
  /** Every API server trusts this root by now. */
  isEstablished(root: X509Certificate): boolean | Promise<boolean>;
}

export const withLoopback = (hosts: readonly string[]) => [...hosts, "localhost", "127.0.0.1"];

// Most starts issue nothing, and so need not load node-forge.
const issuer = () => import("./issue.ts");

const isLive = (pair: KeyPair | undefined): pair is KeyPair => pair !== undefined && remainingMs(pair.certificate) > 0;

/** What has not expired of `stored`, with its gaps filled from `held`. */
export function mergeMaterial(stored: Material, held: Material): Material {
  const roots = [...stored.roots, ...held.roots].filter(
    (root, at, all) => remainingMs(root) > 0 && all.findIndex((other) => sameCertificate(root, other)) === at,
  );
  const authority = [stored.authority, held.authority].find(isLive);
  const succeeds = (pair: KeyPair) => !sameCertificate(pair.certificate, authority?.certificate);
  const heldIsCurrent = !authority || sameCertificate(authority.certificate, held.authority?.certificate);
  return {
    roots,
    authority,
    next: [stored.next, heldIsCurrent ? held.next : undefined].filter(isLive).find(succeeds),
    leaf: [stored.leaf, held.leaf]
      .filter(isLive)
      .find(({ certificate }) => roots.some((root) => isIssuedBy(certificate, root))),
  };
}

function departsFromSettings({ certificate, key }: KeyPair, settings: CertificateSettings): boolean {
  const keyType = key.asymmetricKeyType === "rsa" ? "rsa" : "ecdsa";
  return keyType !== settings.keyType || remainingMs(certificate) > settings.leafLifetimeSeconds * 2000;
}

function needsReissue(leaf: KeyPair, authority: KeyPair, { hosts, settings, starting }: RenewalPolicy): boolean {
  const { certificate } = leaf;
  return (
    missingHosts(certificate, hosts).length > 0 ||
    (isDue(certificate) && expiryOf(certificate) < expiryOf(authority.certificate)) ||
    (starting && departsFromSettings(leaf, settings))
  );
}

/** The current CA, or with its key lost the current leaf, can serve no longer. */
function isAtAnEnd({ authority, leaf }: Material, { hosts, settings }: RenewalPolicy): boolean {
  if (authority) return isAboutToExpire(authority.certificate, settings);
  return !leaf || isAboutToExpire(leaf.certificate, settings) || missingHosts(leaf.certificate, hosts).length > 0;
}

/** Takes what `mergeMaterial` returns. */
export async function renew(current: Material, policy: RenewalPolicy): Promise<CompleteMaterial> {
  const { settings } = policy;
  let { roots, authority, next, leaf } = current;
  // A replica with other hosts may share this leaf, so a reissue for a missing host keeps the rest.
  const lacksHost = leaf && missingHosts(leaf.certificate, policy.hosts).length > 0;
  const hosts = [...policy.hosts, ...(leaf && lacksHost ? hostsOf(leaf.certificate) : [])];

  if (!next && (!authority || isDue(authority.certificate))) {
    next = await (await issuer()).issueAuthority(settings);
    roots = [...roots, next.certificate];
  }
  if (next && (isAtAnEnd(current, policy) || (current.next && (await policy.isEstablished(next.certificate))))) {
    [authority, next, leaf] = [next, undefined, undefined];
  }
  if (authority && (!leaf || needsReissue(leaf, authority, policy))) {
    leaf = await (await issuer()).issueLeaf(authority, hosts, settings);
  }
  // With neither a leaf nor an authority, the successor has just taken over and issued one.
  return { roots, authority, next, leaf: leaf! };
}
