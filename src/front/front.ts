import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { ServingCertificate } from "../certs/types.ts";
import { nowMs } from "../clock.ts";
import type { ReviewMetrics } from "../metrics/review-metrics.ts";
import { failureAnswer } from "../pool/answers.ts";
import type { Pool } from "../pool/pool.ts";
import type { Answer } from "../pool/protocol.ts";
import { Connections } from "./connections.ts";
import { Exchange, send, type ExchangeHost } from "./exchange.ts";
import type { Target } from "./target.ts";
import { Uploads } from "./uploads.ts";

const HANDSHAKE_MS = 10_000;

const NOT_FOUND = failureAnswer("invalid", 404, "no such path: reviews go to /mutate and /validate");
const NOT_POST = failureAnswer("invalid", 405, "a review must be sent with POST");
const BAD_TIMEOUT = failureAnswer("invalid", 400, "the query's timeout must be a positive duration, such as 10s");
const STARTING = failureAnswer("error", 503, "Sluice is starting");

/** The plugins that are being served, and the pool that runs them. */
export interface Backend {
  readonly pool: Pool;
  targetOf(url: string): Target | undefined;
}

export interface FrontOptions {
  readonly maxBodyBytes: number;
  readonly maxUploadBytes: number;
  readonly maxConnections: number;
  /** Callers must show a certificate from this CA. */
  readonly clientCa: string | undefined;
  readonly metrics: ReviewMetrics;
  readonly onAnswered?: (exchange: Exchange, answer: Answer, endedMs: number) => void;
}

/** TLS and HTTP. It knows nothing of what a body holds. */
export class Front implements ExchangeHost {
  readonly server: Server;
  readonly connections: Connections;
  backend: Backend | undefined;
  draining = false;
  readonly #options: FrontOptions;
  readonly #uploads: Uploads;
  readonly #tooLarge: Answer;
  #open = 0;

  constructor(options: FrontOptions) {
    const { metrics, maxBodyBytes } = options;
    this.#options = options;
    this.#uploads = new Uploads(options.maxUploadBytes);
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
      (request, response) => this.#accept(request, response),
    );
    this.server.on("tlsClientError", (_error, socket) => {
      metrics.handshakeFailures.inc();
      socket.destroy();
    });
    this.connections = new Connections(this.server, options.maxConnections, () => metrics.evictedConnections.inc());
  }

  /** New connections get it at once, and open ones are left alone. */
  setCertificate({ cert, key }: ServingCertificate): void {
    this.server.setSecureContext({ cert, key, ca: this.#options.clientCa, minVersion: "TLSv1.2" });
  }

  ended(exchange: Exchange, answer: Answer | undefined, endedMs: number): void {
    const { metrics, onAnswered } = this.#options;
    this.#open--;
    this.#uploads.forget(exchange);
    if (!answer) return metrics.abandoned(exchange.phase);
    metrics.answered(exchange.phase, answer.outcome, endedMs - exchange.startedMs);
    onAnswered?.(exchange, answer, endedMs);
  }

  /** Stops listening, and waits up to the time for the reviews that are under way. */
  async close(drainMs: number): Promise<void> {
    this.draining = true;
    const closed = this.server.listening && once(this.server.close(), "close");
    for (const untilMs = nowMs() + drainMs; this.#open > 0 && nowMs() < untilMs;) await sleep(10);
    // The last answers may still be on their way out; their connections then close by themselves.
    await Promise.race([closed, sleep(250)]);
    this.#uploads.close();
    this.server.closeAllConnections();
  }

  #accept(request: IncomingMessage, response: ServerResponse): void {
    const url = request.url ?? "";
    const target = this.backend?.targetOf(url);
    const connection = this.connections.of(request.socket);
    if (!target || !connection) return send(response, this.backend ? NOT_FOUND : STARTING, this.draining);
    if (request.method !== "POST") return send(response.setHeader("allow", "POST"), NOT_POST, this.draining);

    const exchange = new Exchange(this, connection, request, response, target.phase, target.budgetMs ?? 0);
    const declared = Number(request.headers["content-length"]);
    this.#open++;
    if (target.budgetMs === undefined) return exchange.respond(BAD_TIMEOUT);
    if (declared > this.#options.maxBodyBytes) return exchange.respond(this.#tooLarge);

    this.#uploads.track(exchange);
    request.on("data", (chunk: Buffer) => {
      if (exchange.stage !== "receiving") return;
      exchange.chunks.push(chunk);
      exchange.length += chunk.length;
      if (exchange.length === declared) this.#submit(exchange, url);
      else if (exchange.length > this.#options.maxBodyBytes) exchange.respond(this.#tooLarge);
      else this.#uploads.track(exchange);
    });
    if (!(declared > 0)) request.on("end", () => exchange.stage === "receiving" && this.#submit(exchange, url));
  }

  #submit(exchange: Exchange, url: string): void {
    // A reload may have swapped the backend, and with it the routes, while the body arrived.
    const { backend } = this;
    const target = backend?.targetOf(url);
    this.#uploads.forget(exchange);
    if (backend && target) backend.pool.submit(exchange, target.route, exchange.takeBody(), exchange.length);
    else exchange.respond(NOT_FOUND);
  }
}
