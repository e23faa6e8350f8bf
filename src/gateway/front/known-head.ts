// kube-apiserver sends the same head again and again, but for the length. One that Node's parser has accepted is
// written out in its plain form, and recognised from then on by comparing bytes.

export interface RequestHead {
  readonly method: "POST" | "HEAD" | "other";
  readonly url: string;
  /** By name, in lower case. */
  readonly headers: Readonly<Partial<Record<(typeof HEEDED)[number], string>>>;
  readonly keepsAlive: boolean;
}

export const HEEDED = ["expect", "traceparent", "tracestate"] as const;

const [ZERO, NINE, MAX_DIGITS] = [48, 57, 9];
/** Far below the parser's own limit, which a longer length could otherwise cross. */
const MAX_BYTES = 2048;

const isAt = (bytes: Buffer, at: number, end: number, part: Buffer) =>
  at + part.length <= end && bytes.compare(part, 0, part.length, at, at + part.length) === 0;

export class KnownHead {
  /** Of the request that `endIn` last found. */
  bodyLength = 0;

  private constructor(
    readonly head: RequestHead,
    private readonly beforeLength: Buffer,
    private readonly afterLength: Buffer,
  ) {}

  /** `fields` are names and values in turn, as the parser gave them. `undefined` where the head would not come again. */
  static of(head: RequestHead, fields: readonly string[]): KnownHead | undefined {
    if (head.method !== "POST" || !head.keepsAlive || head.headers.traceparent) return undefined;
    let [before, text] = ["", `POST ${head.url} HTTP/1.1\r\n`];
    for (let at = 0; at < fields.length; at += 2) {
      const name = fields[at] as string;
      if (name.toLowerCase() === "transfer-encoding") return undefined;
      if (name.toLowerCase() === "content-length") [before, text] = [`${text}${name}: `, "\r\n"];
      else text += `${name}: ${fields[at + 1]}\r\n`;
    }
    if (!before || before.length + text.length > MAX_BYTES) return undefined;
    return new KnownHead(head, Buffer.from(before, "latin1"), Buffer.from(`${text}\r\n`, "latin1"));
  }

  /** Where the body starts, if these bytes begin with the whole of this head. */
  endIn(bytes: Buffer, end: number): number | undefined {
    if (!isAt(bytes, 0, end, this.beforeLength)) return undefined;
    const first = this.beforeLength.length;
    let at = first;
    let length = 0;
    for (let byte; at < end && (byte = bytes[at] as number) >= ZERO && byte <= NINE; at++)
      length = length * 10 + byte - ZERO;
    if (at === first || at > first + MAX_DIGITS || !isAt(bytes, at, end, this.afterLength)) return undefined;
    this.bodyLength = length;
    return at + this.afterLength.length;
  }
}
