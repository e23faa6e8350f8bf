import { createPrivateKey, type X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { InputError, messageOf } from "../base/errors.ts";
import type { Entries } from "./material.ts";
import type { ServingCertificate } from "./types.ts";
import {
  certificatesToPem,
  expiryOf,
  isIssuedBy,
  keyToPem,
  parseCertificates,
  remainingMs,
  sameCertificate,
} from "../base/x509.ts";

/** In the order of writing: trust comes before what needs it. */
export const SERVING_FILES = ["ca.crt", "tls.key", "tls.crt"] as const;

export type ServingFile = (typeof SERVING_FILES)[number];

const vouchesFor = (roots: readonly X509Certificate[], chain: readonly X509Certificate[]) =>
  chain.some((link) => roots.some((root) => sameCertificate(link, root) || isIssuedBy(link, root)));

/** Checks a pair that anybody may have issued. `locate` names a file in the error. */
export function loadServingFiles(files: Entries, locate: (file: ServingFile) => string): ServingCertificate {
  const fault = (file: ServingFile, problem: string) => new InputError(`${locate(file)} ${problem}`);
  function parse<T>(file: ServingFile, problem: string, parser: (text: string) => T): T {
    const text = files[file];
    if (text === undefined) throw fault(file, "is missing");
    try {
      return parser(text);
    } catch (error) {
      throw fault(file, `${problem}: ${messageOf(error)}`);
    }
  }
  function certificatesIn(file: ServingFile): X509Certificate[] {
    const certificates = parse(file, "holds a damaged certificate", parseCertificates);
    if (certificates.length === 0) throw fault(file, "holds no PEM certificate");
    return certificates;
  }

  const chain = certificatesIn("tls.crt");
  const leaf = chain[0]!;
  const key = parse("tls.key", "holds no unencrypted PEM private key", createPrivateKey);
  if (!leaf.checkPrivateKey(key)) throw fault("tls.key", `is not the key of the first certificate in tls.crt`);
  const notAfter = new Date(expiryOf(leaf));
  if (remainingMs(leaf) <= 0) throw fault("tls.crt", `expired at ${notAfter.toISOString()}`);
  // Some issuers leave an empty ca.crt.
  const roots = files["ca.crt"]?.trim() ? certificatesIn("ca.crt") : undefined;
  if (roots && !vouchesFor(roots, chain)) throw fault("ca.crt", "does not hold the CA that issued tls.crt");

  const pair = { cert: certificatesToPem(chain), key: keyToPem(key) };
  parse("tls.crt", "cannot be used for TLS", () => createSecureContext(pair));
  return { ...pair, caBundle: roots && certificatesToPem(roots), notAfter };
}
