import { once } from "node:events";
import { createServer, type Server } from "node:https";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { failureAnswer, type Answer } from "../../admission/answers.ts";
import { nowMs } from "../../base/clock.ts";
import type { ServingCertificate } from "../../certs/types.ts";
import type { ReviewMetrics } from "../../telemetry/review-metrics.ts";
import type { Pool } from "../pool/pool.ts";
import { RouteBit } from "../pool/route-ids.ts";
import { Connections, type Connection } from "./connections.ts";
import { Exchange, type ExchangeHost } from "./exchange.ts";
import type { RequestHead } from "./known-head.ts";
import { Replies } from "./replies.ts";
import type { Target } from "./target.ts";
import { Uploads } from "./uploads.ts";
import { Wire } from "./wire.ts";

const HANDSHAKE_MS = 10_000;

const NOT_FOUND = failureAnswer("invalid", 404, "no such path: reviews go to /mutate and /validate");
const NOT_POST = failureAnswer("invalid", 405, "a review must be sent with POST");
const BAD_TIMEOUT = failureAnswer("invalid", 400, "the query's timeout must be a positive duration, such as 10s");
const NOT_HELD = failureAnswer("error", 503, "this replica does not hold the policies that the webhook stands for");
const UNVERIFIED = failureAnswer("error", 503, "Sluice cannot read its registration, to tell who calls");
const STARTING = failureAnswer("error", 503, "Sluice is starting");

/** The routes of the plan in force, and the pool that runs them. */
export interface Backend {
  readonly pool: Pool;
  /** Some policy writes, so it matters who calls. */
  readonly hasWriters: boolean;
  targetOf(url: string): Target | undefined;
  /** Whether the replica holds this generation of a policy object, or comes to. Never rejects. */
  holds(stamp: string): boolean | Promise<boolean>;
}

export interface FrontOptions {
  readonly maxBodyBytes: number;
  readonly maxUploadBytes: number;
  readonly maxConnections: number;
  /** Callers must show a certificate from this CA. */
  readonly clientCa: string | undefined;
  /** Every caller counts as the API server. Otherwise only one whose path has a secret that `verify` knows. */
  readonly trustsAll: boolean;
  readonly verify: (secret: string) => boolean | Promise<boolean>;
  readonly metrics: ReviewMetrics;
}

/** TLS and HTTP. It knows nothing of what a body holds. */
export class Front implements ExchangeHost {
  readonly server: Server;
  readonly connections: Connections<Exchange>;
  readonly uploads: Uploads;
  backend: Backend | undefined;
  onAnswered: ((exchange: Exchange, answer: Answer, endedMs: number) => void) | undefined;
  draining = false;
  readonly #options: FrontOptions;
  readonly #tooLarge: Answer;
  #open = 0;

  constructor(options: FrontOptions) {
    const { metrics, maxBodyBytes } = options;
    this.#options = options;
    this.#tooLarge = failureAnswer(
      "invalid",
      413,
      `the body is too large: limits.maxBodyMiB is ${maxBodyBytes / 2 ** 20}`,
    );
    this.server = createServer(
      // Node's own timers would close a connection that kube-apiserver still holds; `Connections` and `Uploads` stand in.
      {
        keepAliveTimeout: 0,
        headersTimeout: 0,
        requestTimeout: 0,
        handshakeTimeout: HANDSHAKE_MS,
        requestCert: options.clientCa !== undefined,
      },
    );
    this.server.on("secureConnection", (socket) => this.#serve(socket));
    this.server.on("tlsClientError", (_error, socket) => {
      metrics.handshakeFailures.inc();
      socket.destroy();
    });
    this.connections = new Connections(this.server, options.maxConnections, () => metrics.evictedConnections.inc());
    // `close` calls this. Node sees no requests here, so its own would also cut those that wait for an answer.
    this.server.closeIdleConnections = () => this.connections.closeUnused();
    this.uploads = new Uploads(this.connections, options.maxUploadBytes);
  }

  /** New connections get it at once, and open ones are left alone. */
  setCertificate({ cert, key }: ServingCertificate): void {
    this.server.setSecureContext({ cert, key, ca: this.#options.clientCa, minVersion: "TLSv1.2" });
  }

  refusalOf(length: number): Answer | undefined {
    return length > this.#options.maxBodyBytes ? this.#tooLarge : undefined;
  }

  submit(exchange: Exchange, chunks: Buffer[]): void {
    const { backend } = this;
    const stamp = backend?.targetOf(exchange.url)?.stamp;
    const isHeld = stamp === undefined || backend?.holds(stamp);
    if (!(isHeld instanceof Promise)) return isHeld ? this.#verify(exchange, chunks) : exchange.respond(NOT_HELD);
    this.#waitFor(isHeld, exchange, chunks, (late, body) =>
      late ? this.#verify(exchange, body) : exchange.respond(NOT_HELD),
    );
  }

  #verify(exchange: Exchange, chunks: Buffer[]): void {
    const isVerified = !this.backend?.hasWriters || this.isFromApiServer(exchange.url);
    if (typeof isVerified === "boolean") return this.#enqueue(exchange, chunks, isVerified);
    this.#waitFor(isVerified, exchange, chunks, (late, body) => this.#enqueue(exchange, body, late));
  }

  /** The body stays within the bound on uploads while it waits. */
  #waitFor(news: Promise<boolean>, exchange: Exchange, lent: Buffer[], then: (late: boolean, body: Buffer[]) => void) {
    const body = [Buffer.concat(lent)];
    this.uploads.grow(exchange.length);
    news
      .finally(() => this.uploads.shrink(exchange.length))
      .then(
        (late) => then(late, body),
        () => exchange.respond(UNVERIFIED),
      );
  }

  /** Rejects if it cannot tell. */
  isFromApiServer(url: string): boolean | Promise<boolean> {
    const { trustsAll, verify } = this.#options;
    const secret = trustsAll ? undefined : this.backend?.targetOf(url)?.secret;
    return trustsAll || (secret !== undefined && verify(secret));
  }

  ended(exchange: Exchange, answer: Answer | undefined, endedMs: number): void {
    const { metrics } = this.#options;
    this.#open--;
    if (!answer) return metrics.abandoned(exchange.phase);
    metrics.answered(exchange.phase, answer.outcome, endedMs - exchange.startedMs);
    this.onAnswered?.(exchange, answer, endedMs);
  }

  /** Stops listening, and waits up to the time for the reviews that are under way. */
  async close(drainMs: number): Promise<void> {
    this.draining = true;
    const closed = this.server.listening && once(this.server.close(), "close");
    for (const untilMs = nowMs() + drainMs; this.#open > 0 && nowMs() < untilMs;) await sleep(10);
    // The last answers may still be on their way out; their connections then close by themselves.
    await Promise.race([closed, sleep(250)]);
    this.uploads.close();
    this.server.closeAllConnections();
  }

  #enqueue(exchange: Exchange, chunks: Buffer[], isVerified: boolean): void {
    // A reload may have swapped the backend, and with it the routes, while the body arrived.
    const { backend } = this;
    const target = backend?.targetOf(exchange.url);
    if (!backend || target?.route === undefined) return exchange.respond(target ? NOT_HELD : NOT_FOUND);
    backend.pool.submit(exchange, target.route | (isVerified ? 0 : RouteBit.isUnverified), chunks, exchange.length);
  }

  #serve(socket: Socket): void {
    const connection = this.connections.of(socket);
    const replies = new Replies(socket);
    if (connection) Wire.attach(socket, (head, length) => this.#accept(connection, replies, head, length));
  }

  #accept(connection: Connection<Exchange>, replies: Replies, head: RequestHead, length: number): Exchange | undefined {
    const target = this.backend?.targetOf(head.url);
    if (!target || head.method !== "POST") {
      replies.send(replies.expect(head), target ? NOT_POST : this.backend ? NOT_FOUND : STARTING, this.draining);
      return undefined;
    }
    const exchange = new Exchange(this, connection, replies, head, target.phase, target.budgetMs ?? 0);
    this.#open++;
    this.uploads.expect();
    const refusal = target.budgetMs === undefined ? BAD_TIMEOUT : this.refusalOf(length);
    if (refusal) exchange.respond(refusal);
    return exchange;
  }
}
