// `x509.decode`, with the names that Go gives a certificate's fields.
import { X509Certificate } from "node:crypto";
import { DYN, fn, STRING, type Library } from "../../../cel/index.ts";
import { decoded, withDoubles } from "./encodings.ts";

const STEPS_TO_DECODE = 50_000;

function nameOf(text = "") {
  const all = (key: string) => text.split("\n").flatMap((it) => (it.startsWith(key) ? it.slice(key.length) : []));
  const some = (key: string) => (all(key).length > 0 ? all(key) : null);
  return {
    CommonName: all("CN=").at(-1) ?? "",
    SerialNumber: all("serialNumber=").at(-1) ?? "",
    Country: some("C="),
    Organization: some("O="),
    OrganizationalUnit: some("OU="),
    Locality: some("L="),
    Province: some("ST="),
  };
}

/** Node quotes a name that holds a comma, and escapes the comma. */
function alternativeNames({ subjectAltName = "" }: X509Certificate, type: string): string[] | null {
  const names = subjectAltName.split(", ").flatMap((it) => (it.startsWith(type) ? it.slice(type.length) : []));
  return names.length > 0 ? names.map((it) => (it.startsWith('"') ? (JSON.parse(it) as string) : it)) : null;
}

const timeOf = (text: string) => new Date(text).toISOString().replace(".000", "");
const integerOf = (base64 = "") => BigInt(`0x0${Buffer.from(base64, "base64url").toString("hex")}`);

function describe(certificate: X509Certificate) {
  const { publicKey } = certificate;
  const { n, e } = publicKey.export({ format: "jwk" });
  return {
    Raw: certificate.raw.toString("base64"),
    RawSubjectPublicKeyInfo: publicKey.export({ format: "der", type: "spki" }).toString("base64"),
    PublicKey: n ? { N: String(integerOf(n)), E: Number(integerOf(e)) } : null,
    SerialNumber: Number(BigInt.asIntN(64, BigInt(`0x${certificate.serialNumber}`))),
    Issuer: nameOf(certificate.issuer),
    Subject: nameOf(certificate.subject),
    NotBefore: timeOf(certificate.validFrom),
    NotAfter: timeOf(certificate.validTo),
    IsCA: certificate.ca,
    DNSNames: alternativeNames(certificate, "DNS:"),
    EmailAddresses: alternativeNames(certificate, "email:"),
    IPAddresses: alternativeNames(certificate, "IP Address:"),
  };
}

const decode = (pem: string) =>
  decoded("a PEM certificate", STEPS_TO_DECODE + 10 * pem.length, () =>
    withDoubles(describe(new X509Certificate(pem))),
  );

export const CERTIFICATES: Library = { overloads: [fn("x509.decode", [STRING], DYN, decode)] };
