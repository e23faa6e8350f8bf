import type { Answer } from "../../admission/answers.ts";
import { nowMs } from "../../base/clock.ts";
import type { Phase } from "../../sdk/request.ts";
import type { Caller } from "../pool/ledger.ts";
import type { Connection } from "./connections.ts";
import type { RequestHead } from "./known-head.ts";
import type { Replies, Reply } from "./replies.ts";
import type { BodySink } from "./wire.ts";

/** What an exchange needs of its front. */
export interface ExchangeHost {
  /** Callers are asked to close their connections. */
  readonly draining: boolean;
  readonly uploads: { grow(bytes: number): void; shrink(bytes: number): void };
  /** The answer to a body of this length, if that is too much. */
  refusalOf(length: number): Answer | undefined;
  /** The chunks are only lent. */
  submit(exchange: Exchange, chunks: Buffer[]): void;
  /** With no answer, the caller left first. */
  ended(exchange: Exchange, answer: Answer | undefined, endedMs: number): void;
}

const LOOSE_CHUNKS = 32;
const SMALL_CHUNK_BYTES = 2048;

/** A buffer costs hundreds of bytes beside its content, so a body sent a byte at a time would otherwise fill the heap. */
function keep(chunks: Buffer[], chunk: Buffer): void {
  const last = chunks.length < LOOSE_CHUNKS ? undefined : chunks.at(-1);
  if (last && last.length < SMALL_CHUNK_BYTES) chunks[chunks.length - 1] = Buffer.concat([last, chunk]);
  else chunks.push(chunk);
}

/** One review, from its headers to its answer. */
export class Exchange implements Caller, BodySink {
  readonly startedMs = nowMs();
  readonly deadlineMs: number;
  length = 0;
  readonly #reply: Reply;
  /** The body so far, until it goes to the pool. */
  #chunks: Buffer[] | undefined = [];

  constructor(
    readonly host: ExchangeHost,
    readonly connection: Connection<Exchange>,
    readonly replies: Replies,
    readonly head: RequestHead,
    readonly phase: Phase,
    budgetMs: number,
  ) {
    this.deadlineMs = this.startedMs + budgetMs;
    connection.activeMs = this.startedMs;
    connection.receiving = this;
    this.#reply = replies.expect(head);
  }

  get isGone(): boolean {
    return !this.connection.socket.writable;
  }

  get url(): string {
    return this.head.url;
  }

  get traceparent(): string | undefined {
    return this.head.headers.traceparent;
  }

  get tracestate(): string | undefined {
    return this.head.headers.tracestate;
  }

  receive(chunk: Buffer): void {
    if (!this.#chunks) return;
    const refusal = this.host.refusalOf(this.length + chunk.length);
    if (refusal) return this.respond(refusal);
    keep(this.#chunks, chunk);
    this.length += chunk.length;
    this.host.uploads.grow(chunk.length);
  }

  end(last?: Buffer): void {
    if (last) this.receive(last);
    if (!this.#chunks) return;
    this.connection.judging++;
    this.host.submit(this, this.#stopReceiving());
  }

  respond(answer: Answer): void {
    if (this.isGone) return this.abandon();
    // A caller that is too slow for its own deadline is not waited for any longer.
    this.replies.send(this.#reply, answer, this.host.draining || answer.status === 408);
    this.connection.proven ||= answer.status === 200;
    this.#close(answer);
  }

  abandon(): void {
    this.#close(undefined);
  }

  #stopReceiving(): Buffer[] {
    const chunks = this.#chunks ?? [];
    this.#chunks = this.connection.receiving = undefined;
    this.host.uploads.shrink(this.length);
    return chunks;
  }

  #close(answer: Answer | undefined): void {
    if (this.#chunks) this.#stopReceiving();
    else this.connection.judging--;
    this.connection.activeMs = nowMs();
    this.host.ended(this, answer, this.connection.activeMs);
  }
}
