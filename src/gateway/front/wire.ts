// Cuts one connection's bytes into requests. Node's parser judges every head once, and all that is not plainly a known
// head with its body.
import type { Socket } from "node:net";
import { KnownHead, type RequestHead } from "./known-head.ts";
import { listenToParser, readFirst, type ParserListener } from "./node-http.ts";

/** Of one connection, which may serve several webhooks. */
const MAX_KNOWN = 4;

export interface BodySink {
  receive(chunk: Buffer): void;
  /** The last chunk is only lent, for the length of the call. */
  end(last?: Buffer): void;
}

/** Returns who takes the body. Without one it is dropped. */
type OnRequest = (head: RequestHead, declaredLength: number) => BodySink | undefined;

const copyOf = (bytes: Buffer, from: number, to: number) => Buffer.copyBytesFrom(bytes, from, to - from);

export class Wire implements ParserListener {
  readonly #parse: (bytes: Buffer) => void;
  readonly #known: KnownHead[] = [];
  #sink: BodySink | undefined;
  /** Of a body under a known head. */
  #missing = 0;
  #isParsing = false;
  #keepsAlive = true;

  private constructor(
    private readonly socket: Socket,
    private readonly onRequest: OnRequest,
  ) {
    this.#parse = readFirst(socket, (bytes, length) => this.#read(bytes, length));
  }

  static attach(socket: Socket, onRequest: OnRequest): void {
    listenToParser(socket, new Wire(socket, onRequest));
  }

  onBegin(): void {
    this.#isParsing = true;
  }

  onHead(head: RequestHead, declaredLength: number, fields: readonly string[]): void {
    const known = KnownHead.of(head, fields);
    if (known && this.#known.unshift(known) > MAX_KNOWN) this.#known.pop();
    this.#keepsAlive &&= head.keepsAlive;
    this.#sink = this.onRequest(head, declaredLength);
  }

  onBody(chunk: Buffer): void {
    this.#sink?.receive(chunk);
  }

  onEnd(last?: Buffer): void {
    const sink = this.#sink;
    this.#sink = undefined;
    this.#isParsing = false;
    sink?.end(last);
  }

  #read(bytes: Buffer, length: number): void {
    const start = this.#missing > 0 ? 0 : this.#recognise(bytes, length);
    if (start === undefined) return this.#parse(copyOf(bytes, 0, length));
    const end = Math.min(start + this.#missing, length);
    this.#missing -= end - start;
    if (this.#missing > 0) return this.onBody(copyOf(bytes, start, end));
    this.onEnd(bytes.subarray(start, end));
    if (end < length && !this.socket.destroyed) this.#parse(copyOf(bytes, end, length));
  }

  /** Begins a request, and returns where its body starts. */
  #recognise(bytes: Buffer, length: number): number | undefined {
    if (this.#isParsing || !this.#keepsAlive) return undefined;
    for (const known of this.#known) {
      const start = known.endIn(bytes, length);
      if (start === undefined) continue;
      this.#missing = known.bodyLength;
      this.#sink = this.onRequest(known.head, known.bodyLength);
      return start;
    }
    return undefined;
  }
}
