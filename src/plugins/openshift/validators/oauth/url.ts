// URLs as the OAuth server, written in Go, will read them. The WHATWG parser repairs what Go refuses, such as
// `https:example.com` or a backslash, and refuses what Go takes, such as a port past 65535.
import { isIPv6 } from "node:net";
import { fault, type Faults } from "../faults.ts";

/** Each part is as it was written, but for the scheme, which is in lower case. */
export interface UrlParts {
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
  readonly query: string;
  readonly fragment: string;
}

const PARTS = /^([A-Za-z][A-Za-z0-9+.-]*):(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s;
const NOT_IN_USER = /[^\w.~!$&'()*+,;=:@%-]/;
/** In a host only `%` itself and bytes past ASCII may be escaped. */
const NOT_IN_HOST = /[ #/?@\\^`{|}]|%(?!25|[89a-f][\da-f])/i;
const ASCII_CONTROL = /[^ -~\u0080-\uffff]/;

export const hasBadEscape = (text: string): boolean => /%(?![\da-f]{2})/i.test(text);

function isHost(host: string): boolean {
  const [, address] = /^\[([^\]]*)\](?::\d*)?$/.exec(host) ?? [];
  if (address !== undefined) return isIPv6(address.replace("%25", "%"));
  const port = host.includes(":") ? host.slice(host.lastIndexOf(":") + 1) : "";
  return !host.includes("[") && !NOT_IN_HOST.test(host) && !/\D/.test(port);
}

/** `undefined` if the text is malformed or has no scheme. The host may be empty. */
export function parseUrl(text: string): UrlParts | undefined {
  const [, scheme, authority = "", path = "", query = "", fragment = ""] = PARTS.exec(text) ?? [];
  if (scheme === undefined || ASCII_CONTROL.test(authority + path + query)) return undefined;
  const userEnd = authority.lastIndexOf("@") + 1;
  const [user, host] = [authority.slice(0, userEnd), authority.slice(userEnd)];
  // What follows the scheme without a slash is opaque, and is not decoded.
  const decoded = [user, path.startsWith("/") ? path : "", fragment];
  if (NOT_IN_USER.test(user) || decoded.some(hasBadEscape) || !isHost(host)) return undefined;
  return { scheme: scheme.toLowerCase(), host, path, query, fragment };
}

/** No fault quotes the URL, which may hold a password. */
export function urlFaults(field: string, text: string | null | undefined, further: (url: UrlParts) => Faults): Faults {
  const url = parseUrl(text ?? "");
  if (url?.host) return further(url);
  return [fault(field, text ? "must be a URL with a scheme and a host" : "is required")];
}

export function httpsUrlFaults(field: string, text: string | null | undefined): Faults {
  return urlFaults(field, text, ({ scheme }) => (scheme === "https" ? [] : [fault(field, "must use https")]));
}
