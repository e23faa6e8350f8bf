// All that the front uses of Node's insides. Building an IncomingMessage and a ServerResponse for each request, and
// passing its bytes through streams, would add about a third to the time of the front.
import type { Socket } from "node:net";
import { HEEDED, type RequestHead } from "./known-head.ts";

/** As much as one TLS record holds. */
const READ_BYTES = 16 << 10;
/** As llhttp numbers them. */
const [HEAD, POST] = [2, 3];

type Callback = "kOnMessageBegin" | "kOnHeaders" | "kOnHeadersComplete" | "kOnBody" | "kOnMessageComplete";

/** As `node:https` leaves it. */
interface ServedSocket extends Socket, Record<symbol, unknown> {
  readonly parser: Record<number, unknown> & { readonly constructor: Record<Callback, number> };
  readonly _handle: { useUserBuffer(buffer: Buffer): void };
}

export interface ParserListener {
  onBegin(): void;
  /** `fields` are names and values in turn. */
  onHead(head: RequestHead, declaredLength: number, fields: readonly string[]): void;
  onBody(chunk: Buffer): void;
  onEnd(): void;
}

function fieldOf(fields: readonly string[], name: string): string | undefined {
  for (let at = 0; at < fields.length; at += 2)
    if (fields[at]?.length === name.length && fields[at]?.toLowerCase() === name) return fields[at + 1];
  return undefined;
}

/** The parser still keeps the limits on headers, and answers bad syntax. */
export function listenToParser(socket: Socket, listener: ParserListener): void {
  const { parser } = socket as ServedSocket;
  /** Headers that did not arrive in one piece. */
  let early: { fields: string[]; url: string } | undefined;

  const callbacks: Record<Callback, unknown> = {
    kOnMessageBegin() {
      early = undefined;
      listener.onBegin();
    },
    kOnHeaders(fields: string[], url: string) {
      early = { fields: [...(early?.fields ?? []), ...fields], url: (early?.url ?? "") + url };
    },
    kOnHeadersComplete(
      major: number,
      minor: number,
      fields: string[] = early?.fields ?? [],
      method: number,
      url: string = early?.url ?? "",
      _status: unknown,
      _message: unknown,
      isUpgrade: boolean,
      keepsAlive: boolean,
    ) {
      const head: RequestHead = {
        method: method === POST ? "POST" : method === HEAD ? "HEAD" : "other",
        url,
        headers: Object.fromEntries(HEEDED.map((name) => [name, fieldOf(fields, name)])),
        keepsAlive: keepsAlive && !isUpgrade && major === 1 && minor === 1,
      };
      // The parser has already refused a length that is no number, or given twice.
      listener.onHead(head, Number(fieldOf(fields, "content-length") ?? 0), fields);
      return 0;
    },
    kOnBody: (chunk: Buffer) => listener.onBody(chunk),
    kOnMessageComplete: () => listener.onEnd(),
  };
  for (const [name, callback] of Object.entries(callbacks)) {
    const slot = parser.constructor[name as Callback];
    const original = parser[slot];
    parser[slot] = callback;
    // Node gives the parser to another socket next, of any server or client.
    socket.prependOnceListener("close", () => (parser[slot] = original));
  }
}

/**
 * Takes the socket's bytes before the parser does, and returns the function that passes them on to it. Each read
 * overwrites the last: this is the `onread` option of a socket, which a TLS server does not offer.
 */
export function readFirst(socket: Socket, onRead: (bytes: Buffer, length: number) => void): (bytes: Buffer) => void {
  const served = socket as ServedSocket;
  const [parse] = socket.listeners("data") as [(bytes: Buffer) => void];
  const slot = (name: string) => Object.getOwnPropertySymbols(socket).find((it) => it.description === name) as symbol;
  const bytes = Buffer.allocUnsafeSlow(READ_BYTES);
  // A new listener makes the parser let go of the socket.
  socket.off("data", parse).on("data", (chunk: Buffer) => onRead(chunk, chunk.length));
  served[slot("kBuffer")] = bytes;
  served[slot("kBufferCb")] = (length: number) => onRead(bytes, length);
  served._handle.useUserBuffer(bytes);
  return parse;
}
