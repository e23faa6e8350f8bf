// URLs as Go reads them. JavaScript's own rewrite the case of hosts, default ports and `..`, and accept other texts.
import { isIPv6 } from "node:net";
import { own, setOwn } from "../../kube/json.ts";
import { spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import { BOOL, listOf, mapOf, opaqueType, STRING } from "../types.ts";
import { parser } from "./parsed.ts";
import { SCANS } from "./strings.ts";

interface Url {
  readonly scheme: string;
  readonly host: string;
  readonly hostname: string;
  readonly port: string;
  readonly path: string;
  readonly query: string;
  /** The same for equal URLs. */
  readonly identity: string;
}

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?]*))?([^?]*)(\?.*)?$/is;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const CONTROL = /[^ -~\u0080-\uffff]/;
const NOT_IN_USER = /[^\w.~!$&'()*+,;=:%@-]/;
const NOT_IN_HOST = /[^\w.~!$&'()*+,;=:%[\]<>"\u0080-\uffff-]|%(?!25|[89a-f][\da-f])/i;
const NOT_IN_PATH = /[^\w.~!$&'()*+,;=:%@[\]/-]/;

/** One character for each byte. */
const bytesOf = (text: string) =>
  Buffer.from(text)
    .toString("latin1")
    .replace(/%(..)/g, (_, digits: string) => String.fromCharCode(parseInt(digits, 16)));
const decode = (text: string) => (text.includes("%") ? Buffer.from(bytesOf(text), "latin1").toString() : text);
const escapeByte = (byte: string) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

function escapedPath(path: string): string {
  if (!NOT_IN_PATH.test(path)) return path;
  spend(8 * path.length);
  return bytesOf(path).replace(/[^\w.~$&+,/:;=@-]/g, escapeByte);
}

function hostOf(authority: string): Pick<Url, "host" | "hostname" | "port"> | undefined {
  const at = authority.lastIndexOf("@") + 1;
  const [user, written] = [authority.slice(0, at), authority.slice(at)];
  if (NOT_IN_USER.test(user) || BAD_ESCAPE.test(user) || NOT_IN_HOST.test(written)) return undefined;
  const host = decode(written);
  if (host.includes("[")) {
    const [, hostname = "", port = ""] = /^\[([^\]]{0,255})\](?::(\d*))?$/.exec(host) ?? [];
    return isIPv6(hostname) ? { host, hostname, port } : undefined;
  }
  const colon = host.includes(":") ? host.lastIndexOf(":") : host.length;
  const port = host.slice(colon + 1);
  return /^\d*$/.test(port) ? { host, hostname: host.slice(0, colon), port } : undefined;
}

/** An absolute URL or an absolute path. `#` is a character like any other here. */
function locate(text: string, fragment = ""): Url | undefined {
  const [, written = "", authority = "", rest = "", query = ""] = PARTS.exec(text) ?? [];
  const scheme = written.toLowerCase();
  const place = hostOf(authority);
  const isOpaque = scheme !== "" && text.charAt(scheme.length + 1) !== "/";
  if (!place || (!isOpaque && BAD_ESCAPE.test(rest))) return undefined;
  const path = isOpaque ? "" : escapedPath(rest);
  const identity = [scheme, authority, isOpaque ? rest : path, query, fragment].join("\n");
  return { ...place, scheme, path, query: query.slice(1), identity };
}

/** Whether an HTTP request could name it. */
export function isRequestTarget(text: string): boolean {
  spend(text.length);
  if (CONTROL.test(text)) return false;
  if (text.startsWith("/")) return !BAD_ESCAPE.test(text.split("?", 1).join());
  return text === "*" || Boolean(locate(text)?.scheme);
}

function urlOf(text: string): Url | undefined {
  const hash = text.includes("#") ? text.indexOf("#") : text.length;
  const fragment = text.slice(hash + 1);
  if (!isRequestTarget(text) || BAD_ESCAPE.test(fragment)) return undefined;
  return locate(text.slice(0, hash).replace(/^(?=\/\/\/)/, "//"), fragment);
}

function queryOf({ query }: Url): Record<string, string[]> {
  spend(16 * query.length);
  const lists: Record<string, string[]> = {};
  for (const pair of query.split("&")) {
    if (pair === "" || pair.includes(";") || BAD_ESCAPE.test(pair)) continue;
    const [key = "", ...rest] = pair.split("=").map((part) => decode(part.replaceAll("+", " ")));
    const list = own(lists, key) ?? [];
    list.push(rest.join("="));
    setOwn(lists, key, list);
  }
  return lists;
}

const URL_TYPE = opaqueType<Url>("kubernetes.URL", {
  equals(left, right) {
    spend(left.identity.length / 64);
    return left.identity === right.identity;
  },
});

export const URLS: Library = {
  overloads: [
    fn("url", [STRING], URL_TYPE, parser("absolute URL or path", urlOf).parse, SCANS),
    fn("isURL", [STRING], BOOL, isRequestTarget),
    method("getScheme", [URL_TYPE], STRING, ({ scheme }) => scheme),
    method("getHost", [URL_TYPE], STRING, ({ host }) => host),
    method("getHostname", [URL_TYPE], STRING, ({ hostname }) => hostname),
    method("getPort", [URL_TYPE], STRING, ({ port }) => port),
    method("getEscapedPath", [URL_TYPE], STRING, ({ path }) => path),
    method("getQuery", [URL_TYPE], mapOf(STRING, listOf(STRING)), queryOf),
  ],
};
