// IP addresses as Kubernetes reads them: leading zeros are decimal, and `::ffff:a.b.c.d` is the IPv4 address.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;

export interface Network {
  readonly base: Address;
  readonly bits: number;
}

const LEADING_ZEROS = /(?<![\da-f])0+(?=[\da-f])/gi;
const MAPPED_PREFIX_BITS = 96;

function parseAsWritten(text: string): Address | undefined {
  const plain = text.replace(LEADING_ZEROS, "");
  const family = plain.includes("%") ? 0 : isIP(plain);
  if (family === 0) return undefined;
  // The library would take `::a.b.c.d` for a mapped address. A URL spells it in hexadecimal.
  return ipaddr.parse(family === 4 ? plain : new URL(`http://[${plain}]`).hostname.slice(1, -1));
}

const isMapped = (address: Address): address is ipaddr.IPv6 =>
  address instanceof ipaddr.IPv6 && address.isIPv4MappedAddress();

export function parseAddress(text: string): Address | undefined {
  const address = parseAsWritten(text);
  return address && isMapped(address) ? address.toIPv4Address() : address;
}

/** The network, or why the text is none. */
export function parseNetwork(text: string): Network | string {
  const [, address = "", length] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  const [base, bits] = [parseAsWritten(address), Number(length)];
  if (!base || bits > (base.kind() === "ipv4" ? 32 : 128)) {
    return `expected a CIDR such as 192.0.2.0/24, not ${JSON.stringify(text)}`;
  }
  return bits >= MAPPED_PREFIX_BITS && isMapped(base)
    ? { base: base.toIPv4Address(), bits: bits - MAPPED_PREFIX_BITS }
    : { base, bits };
}

export function liesIn(networks: readonly Network[], address: Address): boolean {
  return networks.some(({ base, bits }) => base.kind() === address.kind() && address.match(base, bits));
}
