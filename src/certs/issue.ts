// node-forge's own certificate class knows RSA alone, so its ASN.1 layer builds the structure of RFC 5280
// and node:crypto makes the keys and the signature.
import { createHash, generateKeyPair, randomBytes, sign, X509Certificate, type KeyObject } from "node:crypto";
import { isIP } from "node:net";
import { promisify } from "node:util";
import ipaddr from "ipaddr.js";
import forge from "node-forge";
import { BACKDATE_MS } from "./timing.ts";
import type { CertificateSettings } from "../plan/config/certificates.ts";
import { bareHost, expiryOf, type KeyPair } from "../base/x509.ts";

const { asn1 } = forge;
const { Class, Type } = asn1;
type Node = forge.asn1.Asn1;

const OID = {
  commonName: "2.5.4.3",
  subjectKeyIdentifier: "2.5.29.14",
  keyUsage: "2.5.29.15",
  subjectAltName: "2.5.29.17",
  basicConstraints: "2.5.29.19",
  authorityKeyIdentifier: "2.5.29.35",
  extKeyUsage: "2.5.29.37",
  serverAuth: "1.3.6.1.5.5.7.3.1",
  ecdsaWithSha256: "1.2.840.10045.4.3.2",
  rsaWithSha256: "1.2.840.113549.1.1.11",
};

// DER bit strings: the count of unused bits, then the bits.
const USAGE = { certSign: "\x02\x04", signature: "\x07\x80", signatureAndEncipherment: "\x05\xa0" };

const primitive = (type: forge.asn1.Type, bytes: string) => asn1.create(Class.UNIVERSAL, type, false, bytes);
const sequence = (...items: Node[]) => asn1.create(Class.UNIVERSAL, Type.SEQUENCE, true, items);
const tagged = (tag: number, value: string | Node[]) =>
  asn1.create(Class.CONTEXT_SPECIFIC, tag, Array.isArray(value), value);
const oid = (id: string) => primitive(Type.OID, asn1.oidToDer(id).getBytes());
const yes = () => primitive(Type.BOOLEAN, "\xff");
const toDer = (node: Node) => Buffer.from(asn1.toDer(node).getBytes(), "latin1");
const fromDer = (der: Buffer) => asn1.fromDer(der.toString("latin1"));
const publicKeyInfo = (key: KeyObject) => key.export({ type: "spki", format: "der" });

function extension(id: string, critical: boolean, value: Node): Node {
  return sequence(oid(id), ...(critical ? [yes()] : []), primitive(Type.OCTETSTRING, asn1.toDer(value).getBytes()));
}

function time(ms: number): Node {
  const date = new Date(ms);
  return date.getUTCFullYear() < 2050
    ? primitive(Type.UTCTIME, asn1.dateToUtcTime(date))
    : primitive(Type.GENERALIZEDTIME, asn1.dateToGeneralizedTime(date));
}

function commonName(name: string): Node {
  const attribute = sequence(oid(OID.commonName), primitive(Type.UTF8, name));
  return sequence(asn1.create(Class.UNIVERSAL, Type.SET, true, [attribute]));
}

function subjectOf(certificate: X509Certificate): Node {
  const [body] = fromDer(certificate.raw).value as Node[];
  return (body!.value as Node[])[5]!;
}

/** The leading bits 01 make it positive and leave no zero byte to strip: Go refuses either fault. */
function serialNumber(): Node {
  const bytes = randomBytes(16);
  bytes[0] = (bytes[0]! & 0x3f) | 0x40;
  return primitive(Type.INTEGER, bytes.toString("latin1"));
}

function alternativeName(host: string): Node {
  return isIP(host) ? tagged(7, String.fromCharCode(...ipaddr.parse(host).toByteArray())) : tagged(2, host);
}

const generate = promisify(generateKeyPair);
const generateKeys = (type: CertificateSettings["keyType"]) =>
  type === "rsa" ? generate("rsa", { modulusLength: 2048 }) : generate("ec", { namedCurve: "P-256" });

interface Draft {
  subject: Node;
  keys: { publicKey: KeyObject; privateKey: KeyObject };
  lifetimeSeconds: number;
  extensions: Node[];
}

/** Self-signed where there is no issuer. */
function signDraft({ subject, keys, lifetimeSeconds, extensions }: Draft, issuer?: KeyPair): KeyPair {
  const signingKey = issuer?.key ?? keys.privateKey;
  const algorithm =
    signingKey.asymmetricKeyType === "rsa"
      ? sequence(oid(OID.rsaWithSha256), primitive(Type.NULL, ""))
      : sequence(oid(OID.ecdsaWithSha256));
  // Certificates count in whole seconds; rounding up keeps the shortest lifetime whole.
  const now = Math.ceil(Date.now() / 1000) * 1000;
  const notAfter = Math.min(now + lifetimeSeconds * 1000, issuer ? expiryOf(issuer.certificate) : Infinity);
  const body = sequence(
    tagged(0, [primitive(Type.INTEGER, "\x02")]),
    serialNumber(),
    algorithm,
    issuer ? subjectOf(issuer.certificate) : subject,
    sequence(time(now - BACKDATE_MS), time(notAfter)),
    subject,
    fromDer(publicKeyInfo(keys.publicKey)),
    tagged(3, [sequence(...extensions)]),
  );
  const signature = primitive(Type.BITSTRING, `\0${sign("sha256", toDer(body), signingKey).toString("latin1")}`);
  return { certificate: new X509Certificate(toDer(sequence(body, algorithm, signature))), key: keys.privateKey };
}

const keyIdOf = (key: KeyObject) => createHash("sha256").update(publicKeyInfo(key)).digest().subarray(0, 20);

export async function issueAuthority(settings: CertificateSettings): Promise<KeyPair> {
  const keys = await generateKeys(settings.keyType);
  const keyId = keyIdOf(keys.publicKey);
  return signDraft({
    // Roots share a bundle, where clients look an issuer up by name.
    subject: commonName(`sluice-ca-${keyId.toString("hex", 0, 8)}`),
    keys,
    lifetimeSeconds: settings.caLifetimeSeconds,
    extensions: [
      extension(OID.basicConstraints, true, sequence(yes(), primitive(Type.INTEGER, "\0"))),
      extension(OID.keyUsage, true, primitive(Type.BITSTRING, USAGE.certSign)),
      extension(OID.subjectKeyIdentifier, false, primitive(Type.OCTETSTRING, keyId.toString("latin1"))),
    ],
  });
}

/** It never outlives its authority. */
export async function issueLeaf(
  authority: KeyPair,
  hosts: readonly string[],
  settings: CertificateSettings,
): Promise<KeyPair> {
  const usage = settings.keyType === "rsa" ? USAGE.signatureAndEncipherment : USAGE.signature;
  const names = [...new Set(hosts.map(bareHost))].map(alternativeName);
  const extensions = [
    extension(OID.basicConstraints, true, sequence()),
    extension(OID.keyUsage, true, primitive(Type.BITSTRING, usage)),
    extension(OID.extKeyUsage, false, sequence(oid(OID.serverAuth))),
    extension(OID.subjectAltName, false, sequence(...names)),
    ...authorityKeyIdentifier(authority.certificate),
  ];
  const keys = await generateKeys(settings.keyType);
  const lifetimeSeconds = settings.leafLifetimeSeconds;
  return signDraft({ subject: commonName("sluice"), keys, lifetimeSeconds, extensions }, authority);
}

/** Strict clients want one. A CA that a user supplied derives its identifier otherwise, and a wrong one breaks the chain. */
function authorityKeyIdentifier(authority: X509Certificate): Node[] {
  const keyId = keyIdOf(authority.publicKey);
  if (!authority.raw.includes(keyId)) return [];
  return [extension(OID.authorityKeyIdentifier, false, sequence(tagged(0, keyId.toString("latin1"))))];
}
