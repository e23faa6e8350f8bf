// One HTTP call of a policy. Messages name the host alone, since a URL can hold a token.
import { LRUCache } from "lru-cache";
import { Agent, request } from "undici";
import type { HttpCall } from "./exchange.ts";

const MAX_REDIRECTS = 5;
const MAX_REPLY_MIB = 4;

const agents = new LRUCache<string, Agent>({
  max: 16,
  memoMethod: (ca) => new Agent({ maxResponseSize: MAX_REPLY_MIB * 1024 * 1024, connect: ca ? { ca } : {} }),
  dispose: (agent) => void agent.close(),
});

async function exchange(url: URL, { method, headers, body, caBundle = "" }: HttpCall, signal: AbortSignal) {
  try {
    const reply = await request(url, { method, headers, body, signal, dispatcher: agents.memo(caBundle) });
    return { status: reply.statusCode, headers: reply.headers, bytes: Buffer.from(await reply.body.arrayBuffer()) };
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    const isTooLarge = code === "UND_ERR_RES_EXCEEDED_MAX_SIZE";
    const cause = isTooLarge ? `its answer is over ${MAX_REPLY_MIB} MiB` : typeof code === "string" ? code : name;
    throw new Error(`the call to ${url.host} failed: ${cause}`, { cause: error });
  }
}

/** A redirect is followed only to a host that `mayCall` allows, and takes neither headers nor body to another origin. */
export async function send(first: HttpCall, mayCall: (url: URL) => boolean, signal: AbortSignal) {
  if (!URL.canParse(first.url)) throw new Error("the text is no URL");
  let [url, call] = [new URL(first.url), first];
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!mayCall(url)) throw new Error(`the config does not list the host ${url.host}`);
    const reply = await exchange(url, call, signal);
    const { location } = reply.headers;
    if (![301, 302, 303, 307, 308].includes(reply.status) || typeof location !== "string") return reply;
    const next = new URL(location, url);
    if (reply.status < 307) call = { ...call, method: "GET", body: undefined };
    if (next.origin !== url.origin) call = { ...call, method: "GET", body: undefined, headers: {} };
    url = next;
  }
  throw new Error(`${url.host} redirects more than ${MAX_REDIRECTS} times`);
}
