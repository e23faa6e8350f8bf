// The proxy that the environment asks for, by kubectl's rules. undici's own reader knows no address ranges in NO_PROXY,
// by which most people name a cluster, and would send loopback calls to the proxy too.
import ipaddr from "ipaddr.js";
import { InputError } from "../base/errors.ts";

export const PROXY_SCHEMES = ["http", "https", "socks5"];

const bare = (host: string) => host.replace(/^\[|\]$/g, "");

function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, name = entry, onlyPort = port] = /^(\[.*\]|[^:]*)(?::(\d+))?$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (address) return ipaddr.isValid(bare(name)) && ipaddr.parse(bare(name)).toString() === address.toString();
  const domain = name.replace(/^\*(?=\.)/, "");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string) => env[name] || env[name.toLowerCase()] || "";
  const [variable, usualPort] = server.protocol === "https:" ? ["HTTPS_PROXY", "443"] : ["HTTP_PROXY", "80"];
  const text = read(variable);
  const direct = ["127.0.0.0/8", "::1", ...read("NO_PROXY").toLowerCase().split(",")].map((it) => it.trim());
  const host = bare(server.hostname);
  if (!text || host === "localhost" || direct.some((it) => it && covers(it, host, server.port || usualPort)))
    return undefined;
  const proxy = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (proxy && PROXY_SCHEMES.includes(proxy.protocol.slice(0, -1))) return proxy;
  throw new InputError(`${variable}: expected a URL whose scheme is one of ${PROXY_SCHEMES.join(", ")}`);
}
