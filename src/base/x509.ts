import { X509Certificate, type KeyObject } from "node:crypto";
import { isIP } from "node:net";

export interface KeyPair {
  readonly certificate: X509Certificate;
  readonly key: KeyObject;
}

const BEGIN = "-----BEGIN CERTIFICATE-----";
const END = "-----END CERTIFICATE-----";

/** One piece for each certificate that begins in the text, whole or not. */
const splitPem = (text: string) => text.split(BEGIN).slice(1);

function parsePiece(piece: string): X509Certificate {
  const end = piece.indexOf(END);
  if (end === -1) throw new Error("it is cut short");
  return new X509Certificate(Buffer.from(piece.slice(0, end), "base64"));
}

/** Throws if one of the certificates is damaged. */
export function parseCertificates(text: string): X509Certificate[] {
  return splitPem(text).map(parsePiece);
}

/** `undefined` where the parser throws. */
export function salvage<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/** Leaves out the damaged ones. */
export function salvageCertificates(text = ""): X509Certificate[] {
  return splitPem(text).flatMap((piece) => salvage(() => parsePiece(piece)) ?? []);
}

export const certificatesToPem = (certificates: readonly X509Certificate[]) => certificates.join("");

/** OpenSSL's trust settings, in DER: a list of trusted uses that holds only `clientAuth`. */
const TRUSTED_FOR_CLIENTS = Buffer.from("300c300a06082b06010505070302", "hex");

/**
 * OpenSSL ends a chain at an intermediate CA only if that is marked as trusted. Node's `allowPartialTrustChain` would do
 * the same, but a server drops that option.
 */
export function asClientAnchor({ raw }: X509Certificate): string {
  const lines = Buffer.concat([raw, TRUSTED_FOR_CLIENTS])
    .toString("base64")
    .replace(/.{1,64}/g, "$&\n");
  return `-----BEGIN TRUSTED CERTIFICATE-----\n${lines}-----END TRUSTED CERTIFICATE-----\n`;
}

export const keyToPem = (key: KeyObject) => key.export({ type: "pkcs8", format: "pem" }).toString();

export const sameCertificate = (left: X509Certificate, right: X509Certificate | undefined) =>
  left.fingerprint256 === right?.fingerprint256;

export const isIssuedBy = (certificate: X509Certificate, issuer: X509Certificate) =>
  certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);

export const expiryOf = (certificate: X509Certificate) => Date.parse(certificate.validTo);

export const remainingMs = (certificate: X509Certificate) => expiryOf(certificate) - Date.now();

/** A URL spells an IPv6 address in brackets, and a name may end in a dot; a certificate has neither. */
export const bareHost = (host: string) => host.replace(/^\[(.*)\]$/, "$1").replace(/\.$/, "");

/** The hosts that the API server would not accept this certificate for. */
export function missingHosts(certificate: X509Certificate, hosts: readonly string[]): string[] {
  return hosts
    .map(bareHost)
    .filter((host) => !(isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host, { subject: "never" })));
}

export function hostsOf({ subjectAltName = "" }: X509Certificate): string[] {
  return subjectAltName.split(", ").flatMap((name) => /^(?:DNS|IP Address):([^"]+)$/.exec(name)?.[1] ?? []);
}
