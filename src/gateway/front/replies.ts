// Writes one connection's answers, in the order of its requests.
import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { Answer } from "../../admission/answers.ts";
import type { RequestHead } from "./known-head.ts";

/** kube-apiserver sends one request at a time. A caller that is this far ahead of its answers is not reading them. */
const [MAX_PIPELINED, MAX_UNREAD_BYTES] = [1024, 64 << 20];

const OK_HEAD = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ";

const MORE_HEADERS: Readonly<Record<number, string>> = {
  405: "allow: POST\r\n",
  // kube-apiserver then tries again within its deadline, where it would otherwise fail the write or, under Ignore, admit it.
  429: "retry-after: 1\r\n",
};

function textOf({ method }: RequestHead, { status, body }: Answer, closes: boolean): string {
  if (status === 200 && !closes) return `${OK_HEAD}${body.length}\r\n\r\n${body}`;
  const more = `${MORE_HEADERS[status] ?? ""}${closes ? "connection: close\r\n" : ""}`;
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${more}content-type: application/json\r\n`;
  return `${head}content-length: ${body.length}\r\n\r\n${method === "HEAD" ? "" : body}`;
}

export interface Reply {
  readonly head: RequestHead;
  text: string | undefined;
  closes: boolean;
}

export class Replies {
  readonly #owed: Reply[] = [];

  constructor(private readonly socket: Socket) {}

  /** Call it as each request begins. */
  expect(head: RequestHead): Reply {
    const reply = { head, text: undefined, closes: !head.keepsAlive };
    const owed = this.#owed.push(reply);
    if (owed > MAX_PIPELINED || this.socket.writableLength > MAX_UNREAD_BYTES) this.socket.destroy();
    else if (owed === 1 && head.headers.expect) this.socket.write("HTTP/1.1 100 Continue\r\n\r\n");
    return reply;
  }

  send(reply: Reply, answer: Answer, closes: boolean): void {
    const { socket } = this;
    reply.closes ||= closes;
    reply.text = textOf(reply.head, answer, reply.closes);
    for (let next = this.#owed[0]; next?.text !== undefined && socket.writable; next = this.#owed[0]) {
      this.#owed.shift();
      socket.write(next.text, "latin1");
      if (next.closes) socket.destroySoon();
    }
  }
}
