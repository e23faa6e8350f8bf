import { nowMs } from "../clock.ts";
import { failureAnswer, overloadAnswer } from "../pool/answers.ts";
import type { Exchange } from "./exchange.ts";

const LOOK_MS = 100;

const TOO_SLOW = failureAnswer("invalid", 408, "the body did not arrive before the request's deadline");
const CROWDED_OUT = overloadAnswer("bodies that are still arriving are at limits.maxQueuedMiB");

/** Bounds the bodies that are still arriving, in time and in bytes. */
export class Uploads {
  /** Oldest first, each with the bytes counted for it. */
  readonly #open = new Map<Exchange, number>();
  readonly #maxBytes: number;
  readonly #timer = setInterval(() => this.#look(), LOOK_MS).unref();
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** Past the bound the oldest are refused, so that stalled uploads cannot keep prompt ones out. */
  track(exchange: Exchange): void {
    this.#bytes += exchange.length - (this.#open.get(exchange) ?? 0);
    this.#open.set(exchange, exchange.length);
    for (const [oldest, bytes] of this.#open) {
      if (this.#bytes <= this.#maxBytes) break;
      if (bytes > 0) oldest.respond(CROWDED_OUT);
    }
  }

  forget(exchange: Exchange): void {
    if (this.#open.size === 0) return;
    this.#bytes -= this.#open.get(exchange) ?? 0;
    this.#open.delete(exchange);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #look(): void {
    const now = nowMs();
    for (const exchange of this.#open.keys())
      if (exchange.isGone || exchange.deadlineMs <= now) exchange.respond(TOO_SLOW);
  }
}
