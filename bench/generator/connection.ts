import { connect, type ConnectionOptions, type TLSSocket } from "node:tls";
import { messageOf } from "../../src/base/errors.ts";
import { type Check, failed, type Finding } from "./case.ts";
import { parseReply, type Template } from "./wire.ts";

/** One for all connections: each read is turned into text at once. */
const READ_BUFFER = Buffer.allocUnsafe(64 << 10);

export interface ConnectionOwner {
  readonly check: Check;
  opened(connection: Connection): void;
  /** The connection is free again unless it `isClosed`. */
  answered(connection: Connection, finding: Finding, intendedMs: number): void;
  closed(connection: Connection, cause: string): void;
}

/** A TLS connection that carries one call at a time. */
export class Connection {
  isOpen = false;
  isClosed = false;
  /** When the call under way was due, or the handshake began. `Infinity` while idle. */
  busySinceMs = performance.now();
  readonly #owner: ConnectionOwner;
  readonly #socket: TLSSocket;
  #template: Template | undefined;
  #uid = "";
  #outgoing = Buffer.alloc(0);
  #incoming = "";

  constructor(options: ConnectionOptions, owner: ConnectionOwner) {
    // `onread` spares a stream's work for each answer.
    const onread = { buffer: READ_BUFFER, callback: (length: number) => (this.#read(length), true) };
    this.#owner = owner;
    this.#socket = connect({ ...options, onread } as ConnectionOptions)
      .setNoDelay(true)
      .on("error", (error) => this.close(messageOf(error)))
      .on("end", () => this.close("the server closed the connection"))
      .on("secureConnect", () => {
        this.isOpen = true;
        this.busySinceMs = Infinity;
        owner.opened(this);
      });
  }

  send(template: Template, intendedMs: number): void {
    const { length } = template.bytes;
    if (this.#outgoing.length < length) this.#outgoing = Buffer.allocUnsafe(length);
    this.#template = template;
    this.#uid = template.fill(this.#outgoing);
    this.busySinceMs = intendedMs;
    this.#socket.write(this.#outgoing.subarray(0, length));
  }

  /** `finding` goes to the call under way, if there is one. */
  close(cause: string, finding = failed(cause)): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#socket.destroy();
    this.#owner.closed(this, cause);
    if (this.#template) this.#finish(finding);
  }

  #read(length: number): void {
    if (!this.#template) return this.close("the server sent an answer to no call");
    this.#incoming += READ_BUFFER.toString("latin1", 0, length);
    let reply;
    try {
      reply = parseReply(this.#incoming);
    } catch (error) {
      return this.close(messageOf(error));
    }
    if (!reply) return;
    const finding = this.#owner.check(reply, this.#template.expected, this.#uid);
    if (reply.closes) this.close("the server asked to close", finding);
    else this.#finish(finding);
  }

  #finish(finding: Finding): void {
    const intendedMs = this.busySinceMs;
    this.busySinceMs = Infinity;
    this.#template = undefined;
    this.#incoming = "";
    this.#owner.answered(this, finding, intendedMs);
  }
}
