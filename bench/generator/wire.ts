// HTTP/1.1 by hand: Node's client costs more for each call than the servers that are measured.
import { randomUUID } from "node:crypto";
import { stringifyJson } from "../../src/kube/json.ts";
import { type Case, type Reply, VARYING } from "./case.ts";

const SERIAL_DIGITS = 12;
const MAX_REPLY_BYTES = 64 << 20;

function offsetsOf(text: string, bytes: Buffer): number[] {
  const offsets: number[] = [];
  for (let at = bytes.indexOf(text); at !== -1; at = bytes.indexOf(text, at + text.length)) offsets.push(at);
  return offsets;
}

/** A whole request, built once. */
export class Template {
  readonly bytes: Buffer;
  readonly #uidPrefix: string;
  readonly #uidAt: number;
  readonly #varyingAt: readonly number[];
  #serial = 0;

  constructor(
    readonly expected: Case,
    url: URL,
  ) {
    const uid = randomUUID();
    const body = stringifyJson({ ...expected.review, request: { ...expected.review.request, uid } });
    const head = [
      `POST ${url.pathname}${url.search} HTTP/1.1`,
      `Host: ${url.host}`,
      "Accept: application/json",
      "Content-Type: application/json",
      `Content-Length: ${Buffer.byteLength(body)}`,
    ];
    this.bytes = Buffer.from(`${head.join("\r\n")}\r\n\r\n${body}`);
    this.#uidPrefix = uid.slice(0, -SERIAL_DIGITS);
    this.#uidAt = this.bytes.indexOf(uid);
    this.#varyingAt = expected.vary ? offsetsOf(VARYING, this.bytes) : [];
  }

  /** Writes the request with a new uid, and returns that. */
  fill(into: Buffer): string {
    const uid = this.#uidPrefix + String(++this.#serial).padStart(SERIAL_DIGITS, "0");
    into.set(this.bytes);
    into.write(uid, this.#uidAt, "latin1");
    const variant = this.expected.vary?.() ?? "";
    for (const at of this.#varyingAt) into.write(variant, at, "latin1");
    return uid;
  }
}

function unchunk(text: string, start: number): string | undefined {
  let body = "";
  for (let at = start; ;) {
    const lineEnd = text.indexOf("\r\n", at);
    if (lineEnd === -1) return undefined;
    const size = parseInt(text.slice(at, lineEnd), 16);
    if (!(size >= 0)) throw new Error("the answer has a chunk with no size");
    if (size === 0) return text.includes("\r\n\r\n", lineEnd) ? body : undefined;
    body += text.slice(lineEnd + 2, lineEnd + 2 + size);
    at = lineEnd + size + 4;
  }
}

/** `undefined` until the text holds a whole answer. Throws if it never can. */
export function parseReply(text: string): (Reply & { readonly closes: boolean }) | undefined {
  if (text.length > MAX_REPLY_BYTES) throw new Error(`the answer is over ${MAX_REPLY_BYTES >> 20} MiB`);
  const bodyAt = text.indexOf("\r\n\r\n") + 4;
  if (bodyAt < 4) return undefined;
  const head = text.slice(0, bodyAt).toLowerCase();
  if (!head.startsWith("http/1.")) throw new Error("the answer is not HTTP/1.1");
  const length = /\ncontent-length:\s*(\d+)/.exec(head)?.[1];
  let body: string | undefined;
  if (length) body = text.length - bodyAt >= Number(length) ? text.slice(bodyAt) : undefined;
  else if (/\ntransfer-encoding:\s*chunked/.test(head)) body = unchunk(text, bodyAt);
  else throw new Error("the answer has neither a length nor chunks");
  if (body === undefined) return undefined;
  return { status: Number(head.slice(9, 12)), body, closes: /\nconnection:\s*close/.test(head) };
}
