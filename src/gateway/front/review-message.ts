import { IncomingMessage } from "node:http";

export interface BodySink {
  /** `null` ends the body. */
  receive(chunk: Buffer | null): void;
}

/**
 * Hands the body to its sink as the HTTP parser finds it. Passing it through the stream instead, with its ticks and
 * events, costs the front a tenth of its time. Without a sink the body is dropped.
 */
export class ReviewMessage extends IncomingMessage {
  sink: BodySink | undefined;

  override push(chunk: Buffer | null): boolean {
    this.sink?.receive(chunk);
    return true;
  }

  override resume(): this {
    return this;
  }

  /** Without building `headers`. The parser has already refused a length that is no number, or given twice. */
  get declaredLength(): number | undefined {
    const { rawHeaders } = this;
    const at = rawHeaders.findIndex(
      (name, position) => position % 2 === 0 && name.length === 14 && /^content-length$/i.test(name),
    );
    return at === -1 ? undefined : Number(rawHeaders[at + 1]);
  }
}
