// Takes requests straight from the callbacks of Node's own HTTP parser. Building an IncomingMessage and a ServerResponse
// for each, and passing the body through their streams, would add about a tenth to the time of the front.
import type { Socket } from "node:net";

export interface RequestHead {
  readonly method: "POST" | "HEAD" | "other";
  readonly url: string;
  /** Names and values in turn. */
  readonly headers: readonly string[];
  readonly keepsAlive: boolean;
}

export interface BodySink {
  /** `null` ends the body. */
  receive(chunk: Buffer | null): void;
}

type Callback = "kOnHeaders" | "kOnHeadersComplete" | "kOnBody" | "kOnMessageComplete";

/** What `node:https` puts on each socket. It still reads the socket, keeps the limits on headers and answers bad syntax. */
interface Parser extends Record<number, unknown> {
  readonly constructor: Record<Callback, number>;
}

/** As llhttp numbers them. */
const [HEAD, POST] = [2, 3];

/** `name` is in lower case. */
export function headerOf({ headers }: RequestHead, name: string): string | undefined {
  for (let at = 0; at < headers.length; at += 2)
    if (headers[at]?.length === name.length && headers[at]?.toLowerCase() === name) return headers[at + 1];
  return undefined;
}

/** `onRequest` returns who takes the body. Without one it is dropped. */
export function takeRequests(socket: Socket, onRequest: (head: RequestHead) => BodySink | undefined): void {
  const { parser } = socket as Socket & { parser: Parser };
  let sink: BodySink | undefined;
  /** Headers that did not arrive in one piece. */
  let early: { headers: string[]; url: string } | undefined;

  const callbacks: Record<Callback, unknown> = {
    kOnHeaders(headers: string[], url: string) {
      early = { headers: [...(early?.headers ?? []), ...headers], url: (early?.url ?? "") + url };
    },
    kOnHeadersComplete(
      major: number,
      minor: number,
      headers: string[] | undefined,
      method: number,
      url: string | undefined,
      _status: unknown,
      _message: unknown,
      isUpgrade: boolean,
      keepsAlive: boolean,
    ) {
      sink = onRequest({
        method: method === POST ? "POST" : method === HEAD ? "HEAD" : "other",
        url: url ?? early?.url ?? "",
        headers: headers ?? early?.headers ?? [],
        keepsAlive: keepsAlive && !isUpgrade && major === 1 && minor === 1,
      });
      return 0;
    },
    kOnBody: (chunk: Buffer) => sink?.receive(chunk),
    kOnMessageComplete() {
      sink?.receive(null);
      sink = early = undefined;
    },
  };
  for (const [name, callback] of Object.entries(callbacks)) {
    const slot = parser.constructor[name as Callback];
    const original = parser[slot];
    parser[slot] = callback;
    // Node gives the parser to another socket next, of any server or client.
    socket.prependOnceListener("close", () => (parser[slot] = original));
  }
}
