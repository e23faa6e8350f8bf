import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type ConnectionOptions, createSecureContext } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { InputError } from "../../src/base/errors.ts";
import { type Case, type Check, checkVerdict, type Finding } from "./case.ts";
import { Connection, type ConnectionOwner } from "./connection.ts";
import { Template } from "./wire.ts";

/** As many as kube-apiserver keeps open to a webhook. */
export const KEPT_CONNECTIONS = 25;

/** A server that turns connections away is not dialled in a tight loop. */
const REDIAL_MS = 100;

/** A handshake costs this thread as much as dozens of calls, so hundreds at once would stall it. */
const MAX_DIALLING = 4;

export interface Target {
  readonly url: string;
  readonly ca?: string;
  /** The name that the certificate must have, if not the URL's. */
  readonly serverName?: string;
  readonly insecure?: boolean;
  readonly check?: Check;
}

export interface ClientOptions {
  readonly maxConnections?: number;
  readonly timeoutSeconds?: number;
}

export interface ClientListener {
  /** A connection has become free. */
  ready(): void;
  ended(finding: Finding, intendedMs: number): void;
}

/** Sends the cases in turn, over a pool of connections that grows as kube-apiserver's does. */
export class Client implements ConnectionOwner {
  readonly check: Check;
  readonly timeoutMs: number;
  listener: ClientListener | undefined;
  inFlight = 0;
  handshakes = 0;
  /** Why the latest handshake failed, if it did. */
  dialFault: string | undefined;
  readonly #tls: ConnectionOptions;
  readonly #templates: readonly Template[];
  readonly #maxConnections: number;
  readonly #all = new Set<Connection>();
  #idle: Connection[] = [];
  #dialling = 0;
  #redialAtMs = 0;
  #turn = 0;

  constructor(
    target: Target,
    cases: readonly Case[],
    { maxConnections = 256, timeoutSeconds = 10 }: ClientOptions = {},
  ) {
    const url = new URL(target.url);
    const host = urlToHttpOptions(url).hostname ?? "";
    url.searchParams.set("timeout", `${timeoutSeconds}s`);
    this.check = target.check ?? checkVerdict;
    this.timeoutMs = timeoutSeconds * 1000;
    this.#maxConnections = maxConnections;
    this.#templates = cases.map((expected) => new Template(expected, url));
    this.#tls = {
      host,
      port: Number(url.port || 443),
      servername: target.serverName ?? (isIP(host) ? undefined : host),
      secureContext: createSecureContext({ ca: target.ca }),
      rejectUnauthorized: !target.insecure,
      ALPNProtocols: ["http/1.1"],
    };
  }

  /** Resolves once this many connections are open, or all that are allowed. */
  async connect(count = KEPT_CONNECTIONS): Promise<void> {
    this.dialFault = undefined;
    this.#redialAtMs = 0;
    const goal = this.handshakes + count - this.#idle.length;
    const dialMissing = () => this.dialFault ?? this.dial(goal - this.handshakes, KEPT_CONNECTIONS);
    for (dialMissing(); this.#dialling > 0; dialMissing()) {
      await sleep(1);
      this.expire();
    }
    if (this.#idle.length === 0)
      throw new InputError(`cannot connect to ${this.#tls.host}:${this.#tls.port}: ${this.dialFault}`);
  }

  /** Starts a handshake for each waiting call that has none yet. */
  dial(waiting: number, atOnce = MAX_DIALLING): void {
    const wanted = Math.min(waiting, atOnce);
    if (wanted <= this.#dialling || performance.now() < this.#redialAtMs) return;
    for (; this.#dialling < wanted && this.#all.size < this.#maxConnections; this.#dialling++)
      this.#all.add(new Connection(this.#tls, this));
  }

  /** False if no connection is free. */
  trySend(intendedMs: number): boolean {
    const connection = this.#idle.pop();
    if (!connection) return false;
    this.inFlight++;
    connection.send(this.#templates[this.#turn++ % this.#templates.length]!, intendedMs);
    return true;
  }

  /** Hangs up on calls and handshakes that have run out of time. */
  expire(): void {
    const oldestMs = performance.now() - this.timeoutMs;
    for (const connection of this.#all) if (connection.busySinceMs < oldestMs) connection.close("no answer in time");
  }

  close(): void {
    for (const connection of this.#all) connection.close("the run has ended");
  }

  opened(connection: Connection): void {
    this.#dialling--;
    this.handshakes++;
    this.dialFault = undefined;
    this.#idle.push(connection);
    this.listener?.ready();
  }

  answered(connection: Connection, finding: Finding, intendedMs: number): void {
    this.inFlight--;
    if (!connection.isClosed) this.#idle.push(connection);
    this.listener?.ended(finding, intendedMs);
    this.listener?.ready();
  }

  closed(connection: Connection, cause: string): void {
    this.#all.delete(connection);
    this.#idle = this.#idle.filter((other) => other !== connection);
    if (connection.isOpen) return;
    this.#dialling--;
    this.dialFault = cause;
    this.#redialAtMs = performance.now() + REDIAL_MS;
  }
}
