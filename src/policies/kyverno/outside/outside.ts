// The world beyond the cluster, which only the hosts that the config lists are part of.
import { isObject } from "../../../kube/json.ts";
import type { ClusterContext } from "../../../sdk/context.ts";
import type { HttpCall, Send } from "./exchange.ts";

export interface Outside {
  /** The fields of the JSON object that comes back, or else its `body`, beside the status. */
  http(call: HttpCall): Promise<{ readonly statusCode: number; readonly [field: string]: unknown }>;
  imageData(image: string): Promise<unknown>;
  globalEntry(name: string, projection: string): Promise<unknown>;
}

const IMAGE_SECONDS = 60;

/** A host with no port stands for the scheme's own. */
export function isListed({ protocol, host, hostname, port }: URL, hosts: readonly string[]): boolean {
  const withPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  return /^https?:$/.test(protocol) && hosts.some((it) => [host, withPort].includes(it.toLowerCase()));
}

function jsonIn(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return null;
  }
}

export function network(hosts: readonly string[], context: Pick<ClusterContext, "signal" | "cached">): Outside {
  const send: Send = async (call) =>
    (await import("./send.ts")).send(call, (url) => isListed(url, hosts), context.signal);
  return {
    async http(call) {
      const { status, bytes } = await send(call);
      const body = jsonIn(bytes);
      return { ...(isObject(body) ? body : { body }), statusCode: status };
    },
    imageData: (image) =>
      context.cached(`image ${image}`, IMAGE_SECONDS, async () =>
        (await import("./registry.ts")).imageData(image, send),
      ),
    globalEntry: () => Promise.reject(new Error("Sluice keeps no GlobalContextEntry")),
  };
}
