import { createPrivateKey, type X509Certificate } from "node:crypto";
import { certificatesToPem, keyToPem, salvage, salvageCertificates, type KeyPair } from "../base/x509.ts";

/** Sluice's own CA and certificate. Any part may be missing. */
export interface Material {
  /** Every root that the API server should trust, oldest first. */
  readonly roots: readonly X509Certificate[];
  /** The root that signs leaves. */
  readonly authority?: KeyPair;
  /** Its successor, which signs nothing until it is trusted. */
  readonly next?: KeyPair;
  readonly leaf?: KeyPair;
}

export interface CompleteMaterial extends Material {
  readonly leaf: KeyPair;
}

export const NO_MATERIAL: Material = { roots: [] };

export const FORMAT_VERSION = 1;

export const ENTRY_NAMES = ["version", "ca.crt", "ca.key", "next-ca.key", "tls.key", "tls.crt"] as const;

/** The stored form: the keys of a Secret. */
export type Entries = Partial<Record<(typeof ENTRY_NAMES)[number], string>>;

export const isLaterFormat = ({ version }: Entries) => Number(version) > FORMAT_VERSION;

function pairUp(keyPem: string | undefined, candidates: readonly X509Certificate[]): KeyPair | undefined {
  const key = salvage(() => createPrivateKey(keyPem ?? ""));
  const certificate = key && candidates.find((candidate) => candidate.checkPrivateKey(key));
  return certificate && { certificate, key };
}

/** Keeps what is sound and leaves out the rest. */
export function decodeMaterial(entries: Entries): Material {
  const roots = salvageCertificates(entries["ca.crt"]);
  const signers = roots.filter((root) => root.ca && ["ec", "rsa"].includes(root.publicKey.asymmetricKeyType ?? ""));
  return {
    roots,
    authority: pairUp(entries["ca.key"], signers),
    next: pairUp(entries["next-ca.key"], signers),
    leaf: pairUp(entries["tls.key"], salvageCertificates(entries["tls.crt"])),
  };
}

export function encodeMaterial({ roots, authority, next, leaf }: CompleteMaterial): Entries {
  return {
    version: String(FORMAT_VERSION),
    "ca.crt": certificatesToPem(roots),
    "ca.key": authority && keyToPem(authority.key),
    "next-ca.key": next && keyToPem(next.key),
    "tls.key": keyToPem(leaf.key),
    "tls.crt": leaf.certificate.toString(),
  };
}

const fingerprints = ({ roots, authority, next, leaf }: Material) =>
  [authority?.certificate, next?.certificate, leaf?.certificate, ...roots].map((it) => it?.fingerprint256).join();

export const sameMaterial = (left: Material, right: Material) => fingerprints(left) === fingerprints(right);
