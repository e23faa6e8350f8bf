import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { scanCost, spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import { BOOL, INT, opaqueType, STRING } from "../types.ts";
import { CelError } from "../values/value.ts";
import { parser } from "./parsed.ts";
import { SCANS, SCANS_TWICE } from "./strings.ts";

interface Address {
  readonly parsed: ipaddr.IPv4 | ipaddr.IPv6;
  /** Canonical. */
  readonly text: string;
}

interface Network {
  readonly address: Address;
  readonly bits: number;
}

const LONGEST_ADDRESS = 45;
const STEPS_TO_SPELL = 400;

const IP = opaqueType<Address>("net.IP", { equals: (a, b) => a.text === b.text });
const CIDR = opaqueType<Network>("net.CIDR", {
  equals: (a, b) => a.bits === b.bits && a.address.text === b.address.text,
});

/** As in the API server, an address has no zone, and is no IPv4 address mapped into IPv6. */
function addressOf(given: string): Address | undefined {
  const family = given.length > LONGEST_ADDRESS || given.includes("%") ? 0 : isIP(given);
  if (family === 0) return undefined;
  spend(STEPS_TO_SPELL);
  // The library would take `::a.b.c.d` for a mapped address. A URL spells it in hexadecimal.
  const text = family === 4 ? given : new URL(`http://[${given}]`).hostname.slice(1, -1);
  const parsed = ipaddr.parse(text);
  return parsed instanceof ipaddr.IPv6 && parsed.isIPv4MappedAddress() ? undefined : { parsed, text };
}

const familyOf = ({ parsed }: Address) => (parsed instanceof ipaddr.IPv4 ? 4 : 6);

function networkOf(text: string): Network | undefined {
  const [, base = "", length] = /^([^/]*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const [address, bits] = [addressOf(base), Number(length)];
  return address && bits <= (familyOf(address) === 4 ? 32 : 128) ? { address, bits } : undefined;
}

const ip = parser("IP address", addressOf);
const cidr = parser("CIDR such as 192.0.2.0/24", networkOf);

const networkText = ({ address, bits }: Network) => `${address.text}/${bits}`;

function containsIP({ address, bits }: Network, other: Address | CelError): boolean | CelError {
  if (other instanceof CelError) return other;
  return familyOf(address) === familyOf(other) && other.parsed.match(address.parsed, bits);
}

const containsCIDR = (network: Network, other: Network | CelError) =>
  other instanceof CelError ? other : network.bits <= other.bits && containsIP(network, other.address);

function masked(network: Network): Network {
  spend(STEPS_TO_SPELL);
  const family = familyOf(network.address) === 4 ? ipaddr.IPv4 : ipaddr.IPv6;
  const parsed = family.networkAddressFromCIDR(networkText(network));
  return { address: { parsed, text: parsed.toString() }, bits: network.bits };
}

function isCanonical(text: string): boolean | CelError {
  const address = ip.parse(text);
  return address instanceof CelError ? address : address.text === text;
}

// Each is tried on the canonical text.
const UNSPECIFIED = /^(?:0\.0\.0\.0|::)$/;
const LOOPBACK = /^(?:127\.|::1$)/;
const LINK_LOCAL_UNICAST = /^(?:169\.254\.|fe[89ab][\da-f]:)/;
const LINK_LOCAL_MULTICAST = /^(?:224\.0\.0\.|ff[\da-f]2:)/;
const MULTICAST_OR_BROADCAST = /^(?:2(?:2[4-9]|3\d)\.|ff[\da-f]{2}:|255\.255\.255\.255$)/;
const NOT_GLOBAL = [UNSPECIFIED, LOOPBACK, LINK_LOCAL_UNICAST, MULTICAST_OR_BROADCAST];

const compareCost = ({ bits }: Network, other: unknown) =>
  scanCost(2 * Math.ceil(bits / 8)) + (typeof other === "string" ? scanCost(other.length) : 0);
const HOLDS_IP = { cost: compareCost };
const HOLDS_CIDR = {
  cost: (network: Network, other: unknown) => compareCost(network, other) + scanCost(Math.ceil(network.bits / 8)) + 1,
};

export const ADDRESSES: Library = {
  types: [IP, CIDR],
  overloads: [
    fn("ip", [STRING], IP, ip.parse, SCANS),
    fn("isIP", [STRING], BOOL, ip.accepts, SCANS),
    fn("ip.isCanonical", [STRING], BOOL, isCanonical, SCANS_TWICE),
    fn("string", [IP], STRING, ({ text }) => text),
    method("family", [IP], INT, familyOf),
    method("isUnspecified", [IP], BOOL, ({ text }) => UNSPECIFIED.test(text)),
    method("isLoopback", [IP], BOOL, ({ text }) => LOOPBACK.test(text)),
    method("isLinkLocalUnicast", [IP], BOOL, ({ text }) => LINK_LOCAL_UNICAST.test(text)),
    method("isLinkLocalMulticast", [IP], BOOL, ({ text }) => LINK_LOCAL_MULTICAST.test(text)),
    method("isGlobalUnicast", [IP], BOOL, ({ text }) => !NOT_GLOBAL.some((range) => range.test(text))),
    fn("cidr", [STRING], CIDR, cidr.parse, SCANS),
    fn("isCIDR", [STRING], BOOL, cidr.accepts, SCANS),
    fn("string", [CIDR], STRING, networkText),
    method("containsIP", [CIDR, IP], BOOL, containsIP, HOLDS_IP),
    method("containsIP", [CIDR, STRING], BOOL, (network, text) => containsIP(network, ip.parse(text)), HOLDS_IP),
    method("containsCIDR", [CIDR, CIDR], BOOL, containsCIDR, HOLDS_CIDR),
    method(
      "containsCIDR",
      [CIDR, STRING],
      BOOL,
      (network, text) => containsCIDR(network, cidr.parse(text)),
      HOLDS_CIDR,
    ),
    method("ip", [CIDR], IP, ({ address }) => address),
    method("masked", [CIDR], CIDR, masked),
    method("prefixLength", [CIDR], INT, ({ bits }) => bits),
  ],
};
