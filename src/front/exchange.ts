import type { IncomingMessage, ServerResponse } from "node:http";
import type { Phase } from "../admission/request.ts";
import { nowMs } from "../clock.ts";
import type { Caller } from "../pool/ledger.ts";
import type { Answer } from "../pool/protocol.ts";
import type { Connection } from "./connections.ts";

/** What an exchange needs of its front. */
export interface ExchangeHost {
  /** Callers are asked to close their connections. */
  readonly draining: boolean;
  /** With no answer, the caller left first. */
  ended(exchange: Exchange, answer: Answer | undefined, endedMs: number): void;
}

export function send(response: ServerResponse, { status, body }: Answer, close: boolean): void {
  const headers = ["content-type", "application/json", "content-length", String(body.length)];
  if (close) headers.push("connection", "close");
  // kube-apiserver then tries again within its deadline, where it would otherwise fail the write or, under Ignore, admit it.
  if (status === 429) headers.push("retry-after", "1");
  response.sendDate = false;
  response.writeHead(status, headers).end(body, "latin1");
}

/** One review, from its headers to its answer. */
export class Exchange implements Caller {
  readonly startedMs = nowMs();
  readonly deadlineMs: number;
  /** The body so far, until it goes to the pool. */
  chunks: Buffer[] = [];
  length = 0;
  stage: "receiving" | "judging" | "ended" = "receiving";

  constructor(
    readonly host: ExchangeHost,
    readonly connection: Connection,
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
    readonly phase: Phase,
    budgetMs: number,
  ) {
    this.deadlineMs = this.startedMs + budgetMs;
    connection.activeMs = this.startedMs;
  }

  get isGone(): boolean {
    return !this.connection.socket.writable;
  }

  /** Hands the body over. */
  takeBody(): Buffer[] {
    const { chunks } = this;
    this.chunks = [];
    this.stage = "judging";
    this.connection.judging++;
    return chunks;
  }

  respond(answer: Answer): void {
    if (this.isGone) return this.abandon();
    // A caller that is too slow for its own deadline is not waited for any longer.
    send(this.response, answer, this.host.draining || answer.status === 408);
    this.connection.proven ||= answer.status === 200;
    this.#end(answer);
  }

  abandon(): void {
    this.#end(undefined);
  }

  #end(answer: Answer | undefined): void {
    if (this.stage === "judging") this.connection.judging--;
    this.stage = "ended";
    this.chunks = [];
    this.connection.activeMs = nowMs();
    this.host.ended(this, answer, this.connection.activeMs);
  }
}
