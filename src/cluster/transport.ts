// The sockets to the API server, and one exchange over them.
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import type { Method } from "./api.ts";
import type { Credentials, LoadCredentials } from "./credentials.ts";

/** Not a flat list, of which undici's proxy agent keeps one value for each name. */
export type Headers = Record<string, string | string[]>;

export interface Connection {
  /** May have a path, as behind Rancher's proxy. */
  server: URL;
  namespace: string | undefined;
  tls: { ca?: string; servername?: string; rejectUnauthorized: boolean };
  proxy?: URL;
  /** Sent with every call. */
  headers: Headers;
  credentials: LoadCredentials;
}

export interface Exchange {
  method: Method;
  path: string;
  headers: Headers;
  body: string | undefined;
  signal: AbortSignal;
}

export type Answer = Dispatcher.ResponseData;

const POOL_OPTIONS = {
  // Each call brings its own deadline. undici's would cut a quiet watch after 300 s.
  headersTimeout: 0,
  bodyTimeout: 0,
  // Below the API server's 90 s, so that no call is sent on a socket that it is closing.
  keepAliveTimeout: 30_000,
  // One call to a socket and no cap on sockets, so that a Lease renewal never queues behind lists or watches.
  allowH2: false,
  connections: null,
};

const SOCKET_OPTIONS = { timeout: 10_000, keepAlive: true, keepAliveInitialDelay: 15_000 };

export class Transport {
  readonly #open = new Set<Dispatcher>();
  #current: { cert: string | undefined; dispatcher: Dispatcher } | undefined;

  constructor(private readonly connection: Connection) {}

  async send(exchange: Exchange, credentials: Credentials): Promise<Answer> {
    exchange.signal.throwIfAborted();
    const { server } = this.connection;
    const headers: Headers = { ...exchange.headers, "user-agent": "sluice", ...this.connection.headers };
    if (credentials.token) headers.authorization = `Bearer ${credentials.token}`;
    const path = server.pathname.replace(/\/+$/, "") + exchange.path;
    const answer = await this.#dispatcher(credentials).request({ ...exchange, origin: server.origin, path, headers });
    // A body that fails while nobody reads it would end the process. Its reader still sees the error.
    answer.body.on("error", () => {});
    return answer;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map((dispatcher) => dispatcher.destroy()));
  }

  /** A new client certificate needs new sockets. Calls on the old ones run to their end. */
  #dispatcher({ cert, key }: Credentials): Dispatcher {
    const previous = this.#current;
    if (previous && previous.cert === cert) return previous.dispatcher;
    const forget = () => previous && this.#open.delete(previous.dispatcher);
    previous?.dispatcher.close().then(forget, forget);

    const { proxy } = this.connection;
    const tls = { ...SOCKET_OPTIONS, ...this.connection.tls, cert, key };
    // Given any options, undici would speak TLS to a SOCKS proxy.
    const proxyTls = proxy?.protocol === "socks5:" ? undefined : SOCKET_OPTIONS;
    const dispatcher = proxy
      ? new ProxyAgent({
          ...POOL_OPTIONS,
          uri: proxy.href,
          proxyTunnel: false,
          requestTls: tls,
          proxyTls,
        })
      : new Agent({ ...POOL_OPTIONS, connect: tls });
    this.#open.add(dispatcher);
    this.#current = { cert, dispatcher };
    return dispatcher;
  }
}
